//go:build linux

package neighbours

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

// pairWithPlainRenames returns two machines. The project of the second is on bindfs, which like NFS has no
// renameat2 flags.
func pairWithPlainRenames(t *testing.T) (a, b *rig.Machine) {
	t.Helper()
	rig.NeedFUSE(t)
	rig.Need(t, "bindfs")
	at := t.TempDir()
	bindfs := exec.Command("bindfs", "-f", "--no-allow-other", t.TempDir(), at)
	rig.Check(t, bindfs.Start())
	t.Cleanup(func() { // after the machines', which unmount what is above it
		_ = exec.Command("fusermount3", "-uz", at).Run()
		_ = bindfs.Process.Kill()
		_ = bindfs.Wait()
	})
	rig.Until(t, "bindfs has mounted", func() bool {
		mounted, _ := mountinfo.Mounted(at)
		return mounted
	})
	a, b = rig.Pair(t, rig.Folder(t))
	b.Sh(`cp -r . "$1"`, filepath.Join(at, "shop"))
	b.Dir = filepath.Join(at, "shop")
	err := unix.Renameat2(unix.AT_FDCWD, b.Dir, unix.AT_FDCWD, b.Dir+"-moved", unix.RENAME_NOREPLACE)
	if !errors.Is(err, unix.EINVAL) {
		t.Fatalf("this bindfs has renameat2 flags, and so shows nothing: %v", err)
	}
	return a, b
}

func TestNotesArriveChangeMoveAndGoOnADiskWithPlainRenames(t *testing.T) {
	t.Parallel()
	for name, mounted := range map[string]bool{"Mounted": true, "Unmounted": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := pairWithPlainRenames(t)
			if mounted {
				b.Mount()
			}
			want := notes{"plan.md": "ship\n", "old/name.md": "moves\n", "gone.md": "goes\n", "both.md": "base\n"}
			a.WriteAll(want)
			rig.Sync(a, b)
			b.Want(want)

			rig.Check(t, os.Chmod(b.Path("plan.md"), 0o600))
			a.Write("plan.md", "ship on Friday\n")
			a.Sh(`cd "$M"; mkdir new; mv old/name.md new/; rm gone.md`)
			rig.Sync(a, b)
			want = notes{"plan.md": "ship on Friday\n", "new/name.md": "moves\n", "both.md": "base\n"}
			b.Want(want)
			if got := b.Sh(`stat -c '%a %h' "$M/plan.md"`); got != "600 1\n" {
				t.Errorf("the mode and the number of names of plan.md are %s", got)
			}

			a.Write("both.md", "from a\n")
			b.Write("both.md", "from b\n")
			rig.Sync(a, b)
			want["both.md"], want["both.conflict.md"] = "from b\n", "from a\n"
			b.Want(want)
			b.Must("resolve", "both.md", "--theirs")
			want["both.md"] = "from a\n"
			delete(want, "both.conflict.md")
			rig.Sync(b, a)
			if mounted {
				b.Unmount()
			}
			a.Want(want)
			b.Want(want)
		})
	}
}

func TestKilledPullOnADiskWithPlainRenamesChangesNothingElsewhere(t *testing.T) {
	t.Parallel()
	a, b := pairWithPlainRenames(t)
	want := rig.Generate(40)
	a.WriteAll(want)
	rig.Sync(a, b)
	for round := range 3 {
		for name := range want {
			want[name] += fmt.Sprintln("round", round)
		}
		a.WriteAll(want)
		rig.Sync(a)
		pull, watched := b.Command("ohmem", "sync"), want.Names()[10*round]
		rig.Check(t, pull.Start())
		ended := make(chan error, 1)
		go func() { ended <- pull.Wait() }()
		// The note is missing for an instant, and that is when to strike.
		for len(ended) == 0 {
			if text, _ := os.ReadFile(b.Path(watched)); len(text) == 0 || strings.HasSuffix(string(text), fmt.Sprintln("round", round)) {
				_ = pull.Process.Kill()
				break
			}
		}
		<-ended
		rig.Sync(b, a)
		a.Want(want)
		b.Want(want)
	}
}
