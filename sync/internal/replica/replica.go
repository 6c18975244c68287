// Package replica is one machine's copy of a vault: the directory and its history. Capture turns files
// into revisions, and check-out makes the files what the heads say they should be. Everything else
// only adds revisions. It never uses the network, and is given its clock, ids, cache and directory.
package replica

import (
	"io/fs"
	"sync"
	"time"

	"ohmem/cache"
	"ohmem/sync/hint"
	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// Cache is what a replica needs of *cache.Cache.
type Cache interface {
	Get(table cache.Table, key string) ([]byte, error)
	Each(table cache.Table, prefix string, visit func(key string, value []byte) bool) error
	Commit(writes ...cache.Write) error
	Condemn(cause error) error
	Scrub() error
}

// Dir is what a replica needs of *disk.Dir.
type Dir interface {
	List(folder string) ([]disk.Entry, error)
	Stat(file string) (disk.Stat, error)
	Read(file string, limit int64) ([]byte, disk.Stat, error)
	Staged() ([]string, error)
	BeingWritten(file string) bool
	Create(file string, body []byte, like disk.Stat) error
	Move(from, to string) error
	Exchange(a, b string) error
	Remove(file string) error
	RemoveFolder(folder string) error
	Sync(files []string) error
}

// Backups is what a replica needs of backup.Folder.
type Backups interface {
	Keep(name note.Name, id note.ID, body []byte, now time.Time) error
	Of(name note.Name) ([]backup.Copy, error)
	Remove(backup.Copy) error
}

// Parts is everything that a replica touches.
type Parts struct {
	Cache     Cache
	Dir       Dir
	Backups   Backups
	Machine   string
	Placement string // the baselines hold only while this stays the same
	Now       func() time.Time
	NewID     func() note.ID
	Alive     func(pid int) bool
	Cleaned   func() bool                     // the files that git ignores have just been removed; may be nil
	Purged    func(purge note.Revision) error // erases what is kept elsewhere of the text that a purge forgets; may be nil
	Warn      func(error)                     // for failures that lose nothing and stop nothing
}

// A Replica is safe for concurrent use. Its mutex covers a change and its bookkeeping, and is never
// held across the network, a kernel notification or a wait.
type Replica struct {
	mu sync.Mutex
	Parts
	ledger
	index

	settler   settle.Settler
	readers   readers
	arrivals  map[note.Hash][]arrival
	autoMerge bool
	erased    Freed

	unsure      map[string]bool // files to look at again
	unread      map[string]Held // files that could not be captured
	strays      map[string]bool // the user's own files that are named like siblings
	keepsCase   map[string]bool // folders seen, since the last scan, to tell names apart by case
	swept       map[string]bool // siblings that went in a clean-up
	unavailable map[note.ID]absence
	rechecked   time.Time
	relinked    time.Time

	announcing sync.Mutex
	listener   func(paths []string)
	news       []string

	resting     bool
	wake, saved chan struct{}
}

// Open loads a replica, and finishes or drops whatever a crash interrupted before anything can be
// captured.
func Open(parts Parts) (*Replica, error) {
	r := &Replica{
		Parts: parts, ledger: newLedger(), index: newIndex(),
		arrivals: map[note.Hash][]arrival{}, unavailable: map[note.ID]absence{},
		unsure: map[string]bool{}, unread: map[string]Held{}, strays: map[string]bool{}, keepsCase: map[string]bool{},
		swept: map[string]bool{}, wake: make(chan struct{}, 1), saved: make(chan struct{}, 1),
	}
	if err := r.load(); err != nil {
		return nil, err
	}
	return r, r.recover()
}

// Close captures the saves that are only waiting for quiet, and makes everything durable.
func (r *Replica) Close() error {
	return r.update(func() error {
		r.captureAll(r.settler.Drain())
		r.recheck()
		return nil
	})
}

// Saved signals that there may be something new to publish.
func (r *Replica) Saved() <-chan struct{} { return r.saved }

// Wake signals that Tick has work sooner than it last said.
func (r *Replica) Wake() <-chan struct{} { return r.wake }

// update makes a change, checks out what it affects, and returns once all of that is durable.
func (r *Replica) update(change func() error) error {
	if err := r.locked(r.retry); err != nil {
		return err
	}
	if err := r.locked(change); err != nil {
		return err
	}
	if err := r.checkOutDue(); err != nil {
		return err
	}
	return r.locked(r.flush)
}

func (r *Replica) locked(act func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := act()
	if r.resting && r.pause() == shortPause {
		r.resting = false
		signal(r.wake)
	}
	if r.broken != nil {
		return r.broken
	}
	return err
}

// known returns the record of a note that has any history.
func (r *Replica) known(path string) (*record, error) {
	if !note.IsNote(path) {
		return nil, notNote(path)
	}
	if rec := r.records[note.NameOf(path)]; rec != nil {
		return rec, nil
	}
	if h, ok := r.unread[path]; ok {
		return nil, hint.With(refuse(fs.ErrNotExist, "%s has not been recorded: %s", path, h.Detail), "%s", h.Hint)
	}
	return nil, refuse(fs.ErrNotExist, "there is no note %s", path)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
