//go:build linux

package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// An installation is a directory that stands for /, with ohmem under a prefix in it.
type installation struct{ root, prefix string }

func newInstallation(t *testing.T, prefix string) installation {
	root := publicDir(t, 0o755)
	return installation{root, filepath.Join(root, prefix)}
}

// publicDir is like t.TempDir, whose directories no other user can reach.
func publicDir(t *testing.T, mode os.FileMode) string {
	dir, err := os.MkdirTemp("", "ohmem-install")
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, os.RemoveAll(dir)) })
	rig.Check(t, os.Chmod(dir, mode))
	return dir
}

// use tries all that was installed. Each program has to find its file where it looks by default.
func (i installation) use(t *testing.T) {
	for _, c := range []struct{ name, program, script, want string }{
		{"Version", "sh", `ohmem version`, "ohmem " + version + "\n"},
		{"Manual", "man", `man ohmem`, "ohmem " + version},
		{"Bash", "bash", `bash -c 'source "$PREFIX/share/bash-completion/completions/ohmem"
			COMP_WORDS=(ohmem confl) COMP_CWORD=1; _ohmem; echo "${COMPREPLY[@]}"'`, "conflicts\n"},
		{"Zsh", "zsh", `zsh -fc 'fpath=($ROOT$^fpath $fpath); autoload compinit; compinit -u -D
			_describe() { print -l ${(P)2} }; words=(ohmem confl) CURRENT=2; $_comps[ohmem]'`, "conflicts:show"},
		{"Fish", "fish", `XDG_DATA_DIRS=$PREFIX/share fish -c 'complete -C "ohmem confl"'`, "conflicts\tshow"},
	} {
		t.Run(c.name, func(t *testing.T) {
			rig.Need(t, c.program)
			if got := i.sh(t, c.script); !strings.Contains(got, c.want) {
				t.Errorf("want %q in:\n%s", c.want, got)
			}
		})
	}
	t.Run("MountSyncConflictResolveUnmount", i.runDemo)
}

func (i installation) runDemo(t *testing.T) {
	rig.NeedFUSE(t)
	demo, err := os.ReadFile(filepath.Join(checkout(t), "scripts", "demo"))
	rig.Check(t, err)
	got := i.sh(t, `sh -c "$1"; ! grep "$TMPDIR/ohmem-demo" /proc/mounts`, string(demo))
	for _, want := range []string{
		"plan.conflict.md:Release on Monday.", "plan.conflict.md:Release when the tests pass.",
		"laptop$ cat $M/plan.md\n    Release when the tests pass.\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

// dropRoot runs its arguments as nobody. /dev/fuse may be closed to that user, so a node that is open
// covers it, in a private namespace. The namespace's copies of other tests' mounts would keep their
// daemons waiting.
const dropRoot = `umount --all --lazy --types fuse.ohmem || true
mkdir "$HOME/dev"
mount -t tmpfs tmpfs "$HOME/dev"
mknod -m 666 "$HOME/dev/fuse" c 10 229
mount --bind "$HOME/dev/fuse" /dev/fuse
exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"`

// sh runs a script as an ordinary user with a new home, and returns its standard output.
func (i installation) sh(t *testing.T, script string, args ...string) string {
	t.Helper()
	argv := append([]string{"sh", "-ec", `[ "$(id -u)" != 0 ]; ` + script, "sh"}, args...)
	if os.Geteuid() == 0 {
		rig.Need(t, "unshare", "setpriv")
		argv = append([]string{"unshare", "--mount", "--propagation", "private", "sh", "-ec", dropRoot, "sh"}, argv...)
	}
	home := publicDir(t, 0o777)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = home, []string{
		"HOME=" + home, "TMPDIR=" + home, "LANG=C.UTF-8", "ROOT=" + i.root, "PREFIX=" + i.prefix,
		"PATH=" + i.prefix + "/bin:/usr/local/bin:/usr/bin:/bin",
	}
	r := rig.Finish(cmd)
	if r.Code != 0 {
		t.Fatal(r)
	}
	return r.Stdout
}
