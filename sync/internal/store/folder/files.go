package folder

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"ohmem/sync/internal/store"
)

const (
	lockName = "manifest.lock"
	tempDir  = "tmp"

	lockPatience  = 10 * time.Second
	lockPoll      = 5 * time.Millisecond
	abandonedAge  = time.Hour // of a temporary file whose writer has surely died
	parallelSyncs = 16
)

func readFile(root *os.Root, name string, key store.Key, limit int64) ([]byte, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO must not block
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is %w", key, store.ErrNotFound)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is %w: it is not a regular file", key, store.ErrDamaged)
	}
	return store.ReadAtMost(key, file, info.Size(), limit)
}

// write makes key appear whole or not at all. Its bytes are durable at once, and its name by the
// next syncDirs.
func (f *folder) write(root *os.Root, key store.Key, data []byte) error {
	temp, name := path.Join(f.dir, tempDir, rand.Text()), f.path(key)
	err := withParents(root, temp, func() error { return createSynced(root, temp, data) })
	if err == nil {
		err = withParents(root, name, func() error { return root.Rename(temp, name) })
	}
	if err != nil {
		_ = root.Remove(temp) // else sweep will
		return err
	}
	f.changed(name)
	return nil
}

// withParents runs create, making the directories above name if they turn out to be missing.
func withParents(root *os.Root, name string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return create()
}

func createSynced(root *os.Root, name string, data []byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// changed remembers every directory above name, since any of them may be new.
func (f *folder) changed(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		f.unsynced[dir] = true
	}
}

func (f *folder) syncDirs(root *os.Root) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(parallelSyncs)
	for dir := range f.unsynced {
		group.Go(func() error { return syncDir(root, dir) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	f.unsynced = map[string]bool{}
	return nil
}

func syncDir(root *os.Root, name string) error {
	dir, err := root.Open(name)
	if err != nil {
		return unlessMissing(err)
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // some network file systems cannot sync a directory
}

// sweep removes what killed writers left behind. Whatever it misses waits for the next swap.
func (f *folder) sweep(root *os.Root) {
	entries, _ := fs.ReadDir(root.FS(), f.path(tempDir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAge {
			_ = root.Remove(path.Join(f.dir, tempDir, entry.Name()))
		}
	}
}

// lock returns a file whose lock lasts until it is closed or the process dies.
func lock(ctx context.Context, root *os.Root, name string) (file *os.File, err error) {
	err = withParents(root, name, func() error {
		file, err = root.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := awaitLock(ctx, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func awaitLock(ctx context.Context, file *os.File) error {
	giveUp := time.After(lockPatience)
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return os.NewSyscallError("flock", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-giveUp:
			return fmt.Errorf("%w: another machine has held %s for %s", store.ErrUnreachable, file.Name(), lockPatience)
		case <-time.After(lockPoll):
		}
	}
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
