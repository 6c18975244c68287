//go:build linux

package fs

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"

	"golang.org/x/sys/unix"
)

// An order is a system call for the guard to make through the mount.
type order struct {
	Verb verb
	Path string
}

type verb int

const (
	touch verb = iota
	makeFile
	makeFolder
	removeFile
	removeFolder
)

// Guard is the whole work of the process that [Options].Guard starts, and talks to the daemon on
// standard input and output. It repeats incoming changes through the mount so that editors notice
// them, and when the daemon is gone it removes the mount and returns.
func Guard() error {
	runtime.LockOSThread() // the daemon knows our requests by their thread
	signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGPIPE)
	orders, answers := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var s source
	if err := orders.Decode(&s); err != nil {
		return fmt.Errorf("the guard is started only by a mount: %w", err)
	}
	for answers.Encode(thread(unix.Gettid())) == nil {
		var o order
		if orders.Decode(&o) != nil {
			break
		}
		_ = o.carryOut(s) // the file may have changed again, and then another order follows
	}
	return errors.Join(s.second().detach(), s.detach())
}

func (o order) carryOut(s source) error {
	m := s.find()
	if m == nil {
		return unix.ENOENT
	}
	root, err := unix.Open(m.Mountpoint, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(root)
	return file(root).within(o.Path, func(dir int, name string) error {
		if !s.holds(dir) {
			return unix.EXDEV // anywhere else the call would be real
		}
		return o.Verb.apply(dir, name)
	})
}

func (v verb) apply(dir int, name string) error {
	switch v {
	case makeFile:
		return unix.Mknodat(dir, name, unix.S_IFREG, 0)
	case makeFolder:
		return unix.Mkdirat(dir, name, 0)
	case removeFile:
		return unix.Unlinkat(dir, name, 0)
	case removeFolder:
		return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR)
	}
	onlyMtime := []unix.Timespec{{Nsec: unix.UTIME_OMIT}, {Nsec: unix.UTIME_NOW}} // which inotify calls a modification
	return unix.UtimesNanoAt(dir, name, onlyMtime, unix.AT_SYMLINK_NOFOLLOW)
}
