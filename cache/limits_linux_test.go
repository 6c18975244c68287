package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// alone runs the test in a process of its own, whose limits and user it may change.
func alone(t *testing.T, test func()) {
	if os.Getenv(childDir) != "" {
		test()
		return
	}
	t.Parallel()
	if out, err := child(t, "unused").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func limit(t *testing.T, resource int, to uint64) (lift func()) {
	var old syscall.Rlimit
	must(t, syscall.Getrlimit(resource, &old))
	must(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: to, Max: old.Max}))
	return func() { must(t, syscall.Setrlimit(resource, &old)) }
}

// wantRefused opens a cache twice while something hinders it, and again once that has been lifted.
func wantRefused(t *testing.T, dir string, cause syscall.Errno, lift func()) {
	t.Helper()
	_, first := Open(dir)
	_, second := Open(dir)
	lift()
	for _, err := range []error{first, second} {
		if err == nil || errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), cause.Error()) {
			t.Errorf("got %v, want %v", err, cause)
		}
	}
	wantWhole(t, dir)
}

func wantWhole(t *testing.T, dir string) {
	t.Helper()
	c := opened(t, dir)
	wantStored(t, c, sample...)
	must(t, c.Close())
	if exists(dir + ".damaged") {
		t.Fatal("the cache was set aside")
	}
}

func TestFileSizeLimitIsNotDamage(t *testing.T) {
	alone(t, func() {
		dir := closedWith(t, sample...)
		for _, size := range []uint64{0, 4 << 20, largestFile - 1} {
			wantRefused(t, dir, syscall.EFBIG, limit(t, unix.RLIMIT_FSIZE, size))
		}
		defer limit(t, unix.RLIMIT_FSIZE, largestFile)()
		wantWhole(t, dir)
	})
}

func TestLackOfDescriptorsIsNotDamage(t *testing.T) {
	alone(t, func() {
		dir := closedWith(t, sample...)
		for most := uint64(0); ; most++ {
			lift := limit(t, unix.RLIMIT_NOFILE, most)
			if c, err := Open(dir); err == nil {
				must(t, c.Close())
				lift()
				break
			}
			wantRefused(t, dir, syscall.EMFILE, lift)
		}
		wantWhole(t, dir)
	})
}

func TestLackOfMemoryIsNotDamage(t *testing.T) {
	alone(t, func() {
		// Badger maps each value log whole. One that dwarfs the heap meets the limit before the runtime can.
		dir := closedWith(t, sample...)
		huge := filepath.Join(dir, "000000.vlog")
		must(t, errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, 8<<30)))
		statm, err := os.ReadFile("/proc/self/statm")
		must(t, err)
		pages, err := strconv.Atoi(strings.Fields(string(statm))[0])
		must(t, err)
		wantRefused(t, dir, syscall.ENOMEM, limit(t, unix.RLIMIT_AS, uint64(pages*os.Getpagesize()+4<<30)))
	})
}

func TestLackOfPermissionIsNotDamage(t *testing.T) {
	alone(t, func() {
		if os.Getuid() == 0 { // who is refused nothing
			must(t, syscall.Setuid(65534))
			t.Setenv("TMPDIR", "/tmp")
		}
		dir := closedWith(t, sample...)
		for _, pattern := range []string{".", "*.sst", "*.vlog", "MANIFEST", "KEYREGISTRY", "DISCARD"} {
			for _, mode := range []os.FileMode{0, 0o500} {
				files, _ := filepath.Glob(filepath.Join(dir, pattern))
				must(t, os.Chmod(files[0], mode))
				wantRefused(t, dir, syscall.EACCES, func() { must(t, os.Chmod(files[0], 0o700)) })
			}
		}
	})
}

func TestReadOnlyDiskIsNotDamage(t *testing.T) {
	onSmallDisk(t, "size=48m", func(disk string) {
		dir := filepath.Join(disk, "cache")
		c := opened(t, dir)
		must(t, errors.Join(c.Commit(sample...), c.Close(), syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, "")))
		wantRefused(t, dir, syscall.EROFS, func() { must(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT, "")) })
	})
}

func TestOpenCacheOutlastsALimit(t *testing.T) {
	alone(t, func() {
		for _, resource := range []int{unix.RLIMIT_FSIZE, unix.RLIMIT_NOFILE} {
			dir := newDir(t)
			c := opened(t, dir)
			must(t, c.Commit(sample...))
			lift := limit(t, resource, 0)
			if err := c.Scrub(); err == nil || errors.Is(err, ErrDamaged) {
				t.Errorf("Scrub gave %v", err)
			}
			wantStored(t, c, sample...)
			must(t, c.Close())
			lift()
			wantWhole(t, dir)
		}
	})
}

func TestCacheThatCouldNotBeReopenedIsTriedAgain(t *testing.T) {
	alone(t, func() {
		c := opened(t, closedWith(t, sample...))
		must(t, c.shut())
		lift := limit(t, unix.RLIMIT_NOFILE, 0)
		_, err := c.Get(Notes, "small")
		lift()
		if !errors.Is(err, syscall.EMFILE) {
			t.Errorf("got %v", err)
		}
		wantStored(t, c, sample...)
	})
}

func TestOnlyAFailureThatTheSystemHadNoPartInProvesDamage(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "permission denied")
	must(t, os.Mkdir(dir, 0o700))
	for cause, want := range map[error]bool{
		syscall.EIO: false, syscall.ENOLCK: false, syscall.EAGAIN: false, syscall.EDQUOT: false, syscall.ESTALE: false,
		syscall.EINVAL: false, syscall.ENOENT: true, errors.New("checksum mismatch"): true,
	} {
		if got := provesDamage(dir, fmt.Errorf("while opening %s err: %s", dir, cause.Error())); got != want {
			t.Errorf("%v proves damage: %v", cause, got)
		}
	}
}
