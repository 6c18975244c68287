package folder

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

const (
	proposalPrefix = "manifest-" // of a temporary file that is to become the manifest
	abandonedAge   = time.Hour   // of a temporary file whose writer has surely died

	// An SMB client that has found a name missing says so for a second more, without asking the server.
	missingPatience = 2 * time.Second
	missingPoll     = 50 * time.Millisecond
)

func tagOf(manifest []byte) store.ETag {
	return store.ETag(fmt.Sprintf("%x", sha256.Sum256(manifest)))
}

func (f *folder) Manifest(ctx context.Context, known store.ETag) ([]byte, store.ETag, error) {
	data, err := within(ctx, f.home, poll, func(v visit) ([]byte, error) {
		data, err := f.readManifest(v)
		if errors.Is(err, store.ErrNotFound) || errors.Is(err, fs.ErrPermission) {
			return f.readBetweenSwaps(v, known)
		}
		return data, err
	})
	if err != nil {
		return nil, "", err
	}
	tag := tagOf(data)
	if tag == known {
		return nil, known, store.ErrNotModified
	}
	return data, tag, nil
}

func (f *folder) readManifest(v visit) ([]byte, error) {
	return v.read(f.path(store.ManifestKey), store.ManifestKey, store.MaxManifest)
}

// readBetweenSwaps takes a second look. SMB replaces a file by deleting it first, so during another
// machine's swap the manifest may be missing or refuse to open.
func (f *folder) readBetweenSwaps(v visit, known store.ETag) ([]byte, error) {
	lock, err := v.OpenFile(f.path(lockName), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil { // nobody has ever swapped here, or this account is really refused
		return f.readManifest(v)
	}
	defer lock.Close()
	if err := v.awaitLock(lock, syscall.LOCK_SH); err != nil {
		return nil, err
	}
	for start := time.Now(); ; time.Sleep(missingPoll) {
		data, err := f.readManifest(v)
		if !errors.Is(err, store.ErrNotFound) || known == "" || time.Since(start) > missingPatience {
			return data, err
		}
		if err := v.proceed(); err != nil {
			return nil, err
		}
	}
}

func (f *folder) Swap(ctx context.Context, old store.ETag, manifest []byte) (store.ETag, error) {
	if err := store.ManifestKey.CheckSize(int64(len(manifest)), store.MaxManifest); err != nil {
		return "", err
	}
	return within(ctx, f.home, work, func(v visit) (store.ETag, error) {
		if err := f.syncDirs(v); err != nil { // objects must outlast a crash before a manifest names them
			return "", err
		}
		held, err := v.lock(f.path(lockName))
		if err != nil {
			return "", err
		}
		defer held.Close()
		if err := f.expect(v, old); err != nil { // so that the loser of a race writes nothing
			return "", err
		}
		if err := f.replaceManifest(v, old, manifest); err != nil {
			return "", err
		}
		return tagOf(manifest), f.syncDirs(v)
	})
}

// replaceManifest runs under the lock, but does not rely on it: a server takes the lock from a machine
// that it has not heard from, whose rename may still arrive. Each swap therefore writes its proposal,
// removes all others, and only then compares. An earlier swap has by then landed, and is seen, or has
// nothing left to rename.
func (f *folder) replaceManifest(v visit, old store.ETag, manifest []byte) (err error) {
	proposal := path.Join(f.dir, tempDir, proposalPrefix+rand.Text())
	defer func() {
		if err != nil {
			_ = v.Remove(proposal) // else the next swap will
		}
	}()
	if err := v.create(proposal, manifest); err != nil {
		return err
	}
	if err := f.sweep(v, proposal); err != nil {
		return err
	}
	if err := f.expect(v, old); err != nil {
		return err
	}
	if err := v.proceed(); err != nil {
		return err
	}
	if err := v.Rename(proposal, f.path(store.ManifestKey)); err != nil {
		return f.notReplaced(err)
	}
	f.changed(f.path(store.ManifestKey))
	return nil
}

func (f *folder) expect(v visit, old store.ETag) error {
	var current store.ETag
	switch data, err := f.readManifest(v); {
	case err == nil:
		current = tagOf(data)
	case !errors.Is(err, store.ErrNotFound):
		return err
	}
	if current != old {
		return store.ErrRace
	}
	return nil
}

// sweep removes every other swap's proposal, and what killed writers left behind.
func (f *folder) sweep(v visit, own string) error {
	entries, err := fs.ReadDir(v.FS(), f.path(tempDir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := v.proceed(); err != nil {
			return err
		}
		switch name := path.Join(f.dir, tempDir, entry.Name()); {
		case name == own:
		case strings.HasPrefix(entry.Name(), proposalPrefix):
			if err := unlessMissing(v.Remove(name)); err != nil {
				return f.notReplaced(err)
			}
		case abandoned(entry):
			_ = v.Remove(name) // it only takes up room
		}
	}
	return nil
}

func abandoned(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > abandonedAge
}

// notReplaced keeps a denial from counting as a refusal of the account, which has just written its
// proposal. SMB denies the removal of a file while another machine has it open.
func (f *folder) notReplaced(err error) error {
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	err = fmt.Errorf("%w: %s cannot be replaced, perhaps because another machine has it open: %s", store.ErrUnreachable, store.ManifestKey, err.Error())
	return hint.With(err, "try again; if it continues, let this account rename and delete files in %s", f.home.Dir)
}
