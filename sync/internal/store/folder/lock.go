package folder

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

const (
	lockName     = "manifest.lock"
	lockPatience = 10 * time.Second
	lockPoll     = 5 * time.Millisecond
)

// lock returns a file whose lock lasts until it is closed or the process dies.
func (v visit) lock(name string) (file *os.File, err error) {
	err = v.withParents(name, func() error {
		file, err = v.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := v.awaitLock(file, syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (v visit) awaitLock(file *os.File, how int) error {
	for start := time.Now(); time.Since(start) < lockPatience; time.Sleep(lockPoll) {
		if err := v.proceed(); err != nil {
			return err
		}
		// SMB reports a held lock as EACCES. An account without access could not have opened the file.
		err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, syscall.EACCES) {
			return os.NewSyscallError("flock", err)
		}
	}
	err := fmt.Errorf("%w: another ohmem process has held %s for %s", store.ErrUnreachable, file.Name(), lockPatience)
	return hint.With(err, "try again later; if it continues, run `ohmem status` on each machine, this one too, to find the one that was suspended or cut off while it synced")
}
