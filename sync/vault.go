// Package sync keeps a directory of Markdown notes as a history of revisions, and syncs that history
// through storage that the user owns. No step picks a winner by time: where two versions disagree,
// both stay on disk until someone chooses.
//
// A [Vault] is the whole of it. Paths are slash-separated and relative to the memory directory. Most
// errors carry the user's next step, which [ohmem/sync/hint.Of] returns.
package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	gosync "sync"
	"time"

	"github.com/gofrs/flock"

	"ohmem/cache"
	"ohmem/sync/hint"
	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/process"
	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/tracked"
	"ohmem/sync/internal/worktree"
)

const (
	parallelRequests = 64
	settingsRecheck  = 250 * time.Millisecond
)

// Options say where a vault is kept. Dir, State and Backups are created if need be.
type Options struct {
	Dir     string // the memory directory
	State   string // for the cache, the lock and the state of sync
	Backups string // for deleted notes and losing versions
	Machine string // the name that revisions made here carry

	// Placement stands for this very directory. Pass another when Dir may be a copy, or was made anew:
	// the notes that it lacks are then written again, rather than taken for deleted.
	Placement string

	// Belongs says whether the place where Dir should be is still this vault's, once the directory that
	// was opened has left it: another project may have been put there. Nil says that it is.
	Belongs func() bool

	// Cleaned says whether the files that git ignores have just been removed, as by `git clean -x`. A
	// sibling that goes then settles no conflict, and is written again, and a note that goes is held. Nil says
	// that they have not.
	Cleaned func() bool

	// Authorship returns the author and the git branch of a change that was made at a time, by a process
	// working in dir, or "" if that is not known. It is called in the middle of file operations, so it must
	// be quick, and must not look inside the memory directory, where dir may be. Nil gives neither.
	Authorship func(dir string, at time.Time) (author, branch string)

	// Settings is called often, and says whether and where to sync. Nil is signed out.
	Settings func() (Settings, error)
	// SetPin is called by the first sync. From then on Settings must give that Pin.
	SetPin func(Pin) error
	// Origin is called before some pushes, which record it in the store. Nil records none.
	Origin func() Origin

	Log *slog.Logger // nil discards
}

// A Vault is one memory directory with its history. It is open in one process at a time, and is safe
// for concurrent use.
type Vault struct {
	options Options
	lock    *flock.Flock
	cache   *cache.Cache
	dir     *directory
	roster  *roster
	replica *replica.Replica
	engine  *engine.Engine

	stopTicking func()
}

// Open opens a vault, and recovers from any crash. It makes no request. If another process has the
// vault open, the error is [ErrLocked].
func Open(o Options) (_ *Vault, err error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	v := &Vault{options: o, lock: flock.New(filepath.Join(o.State, "lock"))}
	if err := os.MkdirAll(o.State, 0o700); err != nil {
		return nil, err
	}
	if mine, err := v.lock.TryLock(); !mine {
		return nil, cmp.Or(err, ErrLocked)
	}
	if err := v.load(); err != nil {
		return nil, errors.Join(err, v.release())
	}
	v.engine = engine.New(engine.Parts{
		Replica: v.replica.Link(), Terms: v.terms, SetPin: v.setPin, Log: o.Log,
		Journal: filepath.Join(o.State, "state.json"), Requests: parallelRequests, Recheck: settingsRecheck,
		Backoff: func(ctx context.Context, limit time.Duration) error { return sleep(ctx, rand.N(limit)) },
	})
	v.stopTicking = background(context.Background(), v.tick)
	return v, nil
}

func (v *Vault) load() (err error) {
	if v.cache, err = cache.Open(filepath.Join(v.options.State, "cache")); err != nil {
		return hint.With(err, "the cache and its drafts are kept; fix the cause and try again")
	}
	if v.dir, err = openDirectory(v.options.Dir); err != nil {
		return err
	}
	warn := func(err error) { v.options.Log.Warn("carrying on", "error", err) }
	v.roster = loadRoster(filepath.Join(v.options.State, "agents.json"), warn)
	v.replica, err = replica.Open(replica.Parts{
		Cache: v.cache, Dir: v.dir.Dir, Backups: backup.Folder(v.options.Backups),
		Machine: v.options.Machine, Placement: v.options.Placement, Now: time.Now, NewID: note.NewID, Lookup: process.Lookup,
		Describe: v.describe,
		Around: worktree.Surroundings{
			Git: tracked.New(v.dir.where, warn), Cleaned: v.options.Cleaned,
			HasOpen: func(pid int) bool { return process.HasOpen(pid, filepath.Base(v.dir.where())) },
		},
		Purged: func(purge note.Revision) error { return purgeDamagedCaches(v.options.State, purge) },
		Warn:   warn,
	})
	if err == nil && v.dir.unnamed != "" {
		err = v.dir.install(v.replica)
	}
	if err != nil {
		return fmt.Errorf("open the notes in %s: %w", v.options.Dir, err)
	}
	for _, a := range v.roster.all() {
		v.replica.Introduce(a.process(), a.Session)
	}
	return nil
}

// Close records the last saves and lets go of the vault. It makes no request. [Vault.Run] must have
// returned, and any mount ended.
func (v *Vault) Close() error {
	v.stopTicking()
	v.engine.Close()
	if v.replica.Unsure() {
		time.Sleep(worktree.Fresh) // which spares the next scan from reading the files just written
	}
	return errors.Join(v.replica.Close(), v.release())
}

func (v *Vault) release() (err error) {
	if v.dir != nil {
		err = v.dir.close()
	}
	if v.cache != nil {
		err = errors.Join(err, v.cache.Close())
	}
	return errors.Join(err, v.lock.Close())
}

// background runs work until stop is called, which waits for it.
func background(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running gosync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
