package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"ohmem/sync/internal/store"
)

// A read or an fsync shows no progress until it returns, so each is kept small enough for a slow line.
const (
	pieceSize   = 32 << 10
	maxUnsynced = 2 * pieceSize
)

// A visit is one call's use of the store's directory. Its context ends when nobody waits for it any more.
type visit struct {
	*os.Root
	ctx    context.Context
	share  *share
	errand errand
}

// proceed records that the share has answered, and returns an error if the visit was abandoned meanwhile.
func (v visit) proceed() error {
	v.share.answered(v.errand)
	return v.ctx.Err()
}

func (v visit) read(name string, key store.Key, limit int64) ([]byte, error) {
	file, err := v.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO must not block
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
	return store.ReadAtMost(key, pieceReader{v, file}, info.Size(), limit)
}

type pieceReader struct {
	visit visit
	file  io.Reader
}

func (r pieceReader) Read(p []byte) (int, error) {
	if err := r.visit.proceed(); err != nil {
		return 0, err
	}
	return r.file.Read(p[:min(len(p), pieceSize)])
}

// withParents runs create, making the directories above name if they turn out to be missing.
func (v visit) withParents(name string, create func() error) error {
	if err := v.proceed(); err != nil {
		return err
	}
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := errors.Join(v.MkdirAll(path.Dir(name), 0o700), v.proceed()); err != nil {
		return err
	}
	return create()
}

// create writes a new file, whose bytes are durable when it returns.
func (v visit) create(name string, data []byte) error {
	return v.withParents(name, func() error {
		file, err := v.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return errors.Join(v.fill(file, data), file.Close())
	})
}

func (v visit) fill(file *os.File, data []byte) error {
	if len(data) == 0 {
		return file.Sync()
	}
	for piece := range slices.Chunk(data, pieceSize) {
		if err := v.writePiece(file, piece); err != nil {
			return err
		}
	}
	return nil
}

func (v visit) writePiece(file *os.File, piece []byte) error {
	v.share.answered(v.errand)
	if err := v.share.unsynced.Acquire(v.ctx, int64(len(piece))); err != nil {
		return err
	}
	defer v.share.unsynced.Release(int64(len(piece)))
	if _, err := file.Write(piece); err != nil {
		return err
	}
	return file.Sync()
}

func (v visit) syncDir(name string) error {
	if err := v.proceed(); err != nil {
		return err
	}
	dir, err := v.Open(name)
	if err != nil {
		return unlessMissing(err)
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // some network file systems cannot sync a directory
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
