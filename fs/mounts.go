//go:build linux

package fs

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"ohmem/sync/hint"
)

const (
	subtype = "ohmem"
	helper  = "fusermount3"
	// probeTime is how long a daemon may take to answer before it counts as merely stuck.
	probeTime = time.Second
)

// A source names one mount in the system's table, wherever it has been moved.
type source string

func newSource() source { return source(subtype + ":" + rand.Text()[:10]) }

// second names the second mount that goes with a mount.
func (s source) second() source { return s + "+" }

func (s source) find() *mountinfo.Info {
	found, _ := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) {
		ours := m.Source == string(s) && m.Root == "/"
		return !ours, ours
	})
	if len(found) == 0 {
		return nil
	}
	return found[0]
}

// device returns the number that the mount's files have, or 0 if it is gone.
func (s source) device() uint64 {
	if m := s.find(); m != nil {
		return unix.Mkdev(uint32(m.Major), uint32(m.Minor))
	}
	return 0
}

// detach removes the mount at once, if it is there. Another process may be doing the same.
func (s source) detach() error {
	m := s.find()
	if m == nil {
		return nil
	}
	if err := unmount(m.Mountpoint, true); s.find() != nil {
		return err
	}
	return nil
}

// holds reports whether an open file is in this mount. Being open keeps its device number from reuse.
func (s source) holds(fd int) bool {
	var st unix.Statx_t
	if unix.Statx(fd, "", unix.AT_EMPTY_PATH|unix.AT_STATX_DONT_SYNC, 0, &st) != nil {
		return false
	}
	m := s.find()
	return m != nil && m.Major == int(st.Dev_major) && m.Minor == int(st.Dev_minor)
}

// Inspect says what stands at a memory directory's path. It waits a second at most, and takes a
// daemon that has not answered by then to be there.
func Inspect(dir string) (Condition, error) {
	_, condition, err := inspect(dir)
	return condition, err
}

func inspect(dir string) (point string, c Condition, err error) {
	point, err = resolve(dir)
	if isMissing(err) {
		return dir, Plain, nil
	}
	if err != nil {
		return "", "", &os.PathError{Op: "inspect", Path: dir, Err: err}
	}
	if mounted, err := isMountPoint(point); !mounted {
		return point, Plain, err
	}
	return point, probe(point), nil
}

func isMountPoint(point string) (bool, error) {
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) {
		return m.Mountpoint != point || m.FSType != "fuse."+subtype, false
	})
	return len(mounts) > 0, err
}

// resolve follows symlinks without the stat that a stuck mount would not answer.
func resolve(dir string) (string, error) {
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	return os.Readlink(file(fd).link())
}

// probe uses statfs because a dead mount still answers stat from the kernel's cache.
func probe(point string) Condition {
	answer := make(chan error, 1)
	go func() { answer <- unix.Statfs(point, new(unix.Statfs_t)) }()
	select {
	case err := <-answer:
		if errors.Is(err, unix.ENOTCONN) || errors.Is(err, unix.ECONNABORTED) {
			return Dead
		}
	case <-time.After(probeTime):
	}
	return Mounted
}

// Clear removes a dead mount, leaving the plain directory. It refuses to remove a working one.
func Clear(dir string) error {
	point, condition, err := inspect(dir)
	switch {
	case err != nil || condition == Plain:
		return err
	case condition == Mounted:
		return errMounted(dir)
	}
	err = unmount(point, true)
	if now, _ := Inspect(dir); now == Plain {
		return nil // its guard may have got there first
	}
	return err
}

// ClearSecond removes whatever second mount an earlier server has left at point, without asking it anything.
func ClearSecond(point string) error {
	point, err := resolve(point)
	if isMissing(err) {
		return nil
	}
	if mounted, _ := isMountPoint(point); !mounted {
		return err
	}
	err = unmount(point, true)
	if mounted, _ := isMountPoint(point); !mounted {
		return nil // its relay or its guard may have got there first
	}
	return err
}

func errMounted(dir string) error {
	return hint.With(fmt.Errorf("%s is already mounted", dir), "use it as it is, or run `ohmem unmount` first")
}

func unmount(point string, lazy bool) error {
	flags, option := unix.UMOUNT_NOFOLLOW, "-u"
	if lazy {
		flags, option = flags|unix.MNT_DETACH, "-uz"
	}
	if os.Geteuid() == 0 {
		return os.NewSyscallError("unmount "+point, unix.Unmount(point, flags))
	}
	cmd := exec.Command(helper, option, "--", point)
	cmd.Env = []string{"LC_ALL=C"}
	said, err := cmd.CombinedOutput()
	said = bytes.TrimSpace(said)
	if bytes.HasSuffix(said, []byte("resource busy")) {
		return unix.EBUSY
	}
	if err != nil {
		return fmt.Errorf("cannot unmount %s: %w: %s", point, err, said)
	}
	return nil
}
