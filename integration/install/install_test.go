//go:build linux

package install

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const version = "1.2.3"

func TestTheRelease(t *testing.T) {
	rig.Need(t, "make", "git", "tar", "dpkg")
	dist := t.TempDir()
	build(t, checkout(t), "make", "dist", "VERSION="+version, "DIST="+dist, "PLATFORMS=linux/"+runtime.GOARCH)
	build(t, dist, "sha256sum", "--check", "SHA256SUMS")

	t.Run("ArchiveHoldsAStaticBinary", func(t *testing.T) {
		name := "ohmem-" + version + "-linux-" + runtime.GOARCH
		build(t, dist, "tar", "-xzf", name+".tar.gz")
		binary, err := elf.Open(filepath.Join(dist, name, "bin", "ohmem"))
		rig.Check(t, err)
		defer binary.Close()
		if binary.Section(".interp") != nil {
			t.Error("the binary needs a dynamic loader")
		}
	})

	t.Run("Deb", func(t *testing.T) {
		i := newInstallation(t, "usr")
		rig.Check(t, os.MkdirAll(filepath.Join(i.root, "var/lib/dpkg"), 0o755))
		dpkg := []string{
			"--root=" + i.root, "--log=/dev/null", "--force-not-root,bad-path", "--path-include=*",
			"--install", filepath.Join(dist, "ohmem_"+version+"_"+runtime.GOARCH+".deb"),
		}
		if r := rig.Finish(exec.Command("dpkg", dpkg...)); r.Code == 0 || !strings.Contains(r.Stderr, "fuse3") {
			t.Errorf("in a root without fuse3, want dpkg to ask for it, got %v", r)
		}
		build(t, dist, "dpkg", append([]string{"--ignore-depends=fuse3"}, dpkg...)...)
		i.use(t)
	})
}

func TestMakeInstallInAClone(t *testing.T) {
	rig.Need(t, "make", "git")
	clone, i := t.TempDir(), newInstallation(t, "usr/local")
	build(t, clone, "git", "clone", "--quiet", "file://"+checkout(t), ".")
	build(t, clone, "git", "tag", "--no-sign", "--force", "v"+version)
	build(t, clone, "make", "install", "PREFIX="+i.prefix)
	rig.Check(t, os.RemoveAll(clone))
	i.use(t)

	build(t, checkout(t), "make", "uninstall", "PREFIX="+i.prefix)
	left, err := rig.ReadTree(i.prefix)
	rig.Check(t, err)
	if len(left) > 0 {
		t.Errorf("make uninstall left %q", left.Names())
	}
}

func checkout(t *testing.T) string {
	dir, err := filepath.Abs("../..")
	rig.Check(t, err)
	return dir
}

// build runs a step of installing, with the caller's environment and so with its Go caches.
func build(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "MAKEFLAGS=")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", cmd.Args, err, out)
	}
}
