package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// classify turns a file system's error into a store's, and passes any other on.
func (h Home) classify(err error) error {
	as := func(kind error, next string) error { return hint.With(fmt.Errorf("%w: %w", kind, err), next, h.Dir) }
	var errno syscall.Errno
	if !errors.As(err, &errno) {
		if escapes(err) {
			return as(store.ErrDamaged, "remove the symbolic link that leads out of %s")
		}
		return err
	}
	switch errno {
	case syscall.EACCES, syscall.EPERM:
		return as(store.ErrAuth, "give this account access to %s, then run `ohmem sync`")
	case syscall.ENOSPC, syscall.EDQUOT:
		return as(store.ErrUnreachable, "make room on the disk that holds %s")
	case syscall.ENOTDIR, syscall.EISDIR, syscall.ELOOP, syscall.EEXIST:
		return as(store.ErrDamaged, "move away the file that is in the way of %s")
	default:
		return as(store.ErrUnreachable, "check that the disk holding %s is mounted, writable and supports locks")
	}
}

// escapes recognizes os.Root's refusal, which is the one file error that has no errno.
func escapes(err error) bool {
	return errors.As(err, new(*fs.PathError)) || errors.As(err, new(*os.LinkError))
}
