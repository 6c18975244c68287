package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// onSmallDisk runs the test in a process whose own mount namespace has a small tmpfs, so that
// neither a SIGBUS nor the mount reaches further.
func onSmallDisk(t *testing.T, options string, test func(disk string)) {
	if disk := os.Getenv(childDir); disk != "" {
		must(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, options))
		test(disk)
		return
	}
	t.Parallel()
	cmd := child(t, t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	out, err := cmd.CombinedOutput()
	if errors.Is(err, syscall.EPERM) && os.Getenv("CI") != "true" {
		t.Skip("mounting a tmpfs needs root")
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func wantNoSpace(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("got %v, want ENOSPC", err)
	}
}

func TestDiskFilledByOthersGivesENOSPCAndRecovers(t *testing.T) {
	onSmallDisk(t, "size=48m", func(disk string) {
		dir, filler := filepath.Join(disk, "cache"), filepath.Join(disk, "filler")
		fillUp := func() { wantNoSpace(t, os.WriteFile(filler, make([]byte, 48<<20), 0o600)) }
		c := opened(t, dir)
		must(t, c.Commit(sample[0]))
		fillUp()
		wantNoSpace(t, c.Commit(sample[1]))
		wantNoSpace(t, c.Scrub())
		wantStored(t, c, sample[0])
		must(t, os.Remove(filler))
		must(t, c.Commit(sample[1]))

		fillUp()
		must(t, c.Close())
		_, err := Open(dir)
		wantNoSpace(t, err)
		must(t, os.Remove(filler))
		wantStored(t, opened(t, dir), sample...)
	})
}

func TestCacheThatFillsItsDiskStopsInTime(t *testing.T) {
	onSmallDisk(t, "size=56m", func(disk string) {
		dir := filepath.Join(disk, "cache")
		c := opened(t, dir)
		wantNoSpace(t, c.Commit(Write{Bodies, "huge", make([]byte, 12<<20)}, Write{Meta, "huge", make([]byte, 14<<20)}))
		var stored []Write
		for {
			w := Write{Bodies, strconv.Itoa(len(stored)), make([]byte, 60<<10)}
			if err := c.Commit(w); err != nil {
				wantNoSpace(t, err)
				break
			}
			stored = append(stored, w)
		}
		must(t, errors.Join(c.Close(), syscall.Mount("", disk, "", syscall.MS_REMOUNT, "size=128m")))
		wantStored(t, opened(t, dir), stored...)
	})
}

func TestDiskOutOfInodesGivesENOSPC(t *testing.T) {
	onSmallDisk(t, "size=48m,nr_inodes=64", func(disk string) {
		c := opened(t, filepath.Join(disk, "cache"))
		for n := 0; os.Mkdir(filepath.Join(disk, strconv.Itoa(n)), 0o700) == nil; {
			n++
		}
		wantNoSpace(t, c.Commit(sample...))
	})
}
