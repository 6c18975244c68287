package replica

import (
	"slices"
	"sync"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// Do carries out one operation of a mount. Trouble with the cache never fails it.
func (r *Replica) Do(op settle.Op, act func() error) (err error) {
	_ = r.locked(func() error {
		err = r.tree.Do(op, act)
		return nil
	})
	return err
}

// Settled returns a note's text from the cache, if a file with this Stat certainly holds it.
func (r *Replica) Settled(path string, stat disk.Stat) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tree.Settled(path, stat)
}

// Attach says that a mount now reports every change through Do, and is to be told of check-outs. With
// nil it says that the mount has ended.
func (r *Replica) Attach(listener func(paths []string)) error {
	r.news.listen(listener)
	return r.locked(func() error {
		return r.ledger.SetHome(ledger.Home{Placement: r.parts.Placement, Mounted: listener != nil})
	})
}

// Attached reports whether a mount reports every change.
func (r *Replica) Attached() bool { return r.news.heard() }

// A bulletin keeps the paths that changed under the core's mutex, until the mount can be told outside it.
type bulletin struct {
	announcing sync.Mutex // held while the listener runs
	mu         sync.Mutex
	listener   func(paths []string)
	paths      []string
}

func (b *bulletin) listen(listener func(paths []string)) {
	b.announcing.Lock()
	defer b.announcing.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listener, b.paths = listener, nil
}

func (b *bulletin) heard() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.listener != nil
}

func (b *bulletin) waiting() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.paths) > 0
}

func (b *bulletin) add(path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listener != nil && note.IsVisible(path) {
		b.paths = append(b.paths, path)
	}
}

// announce returns only when the mount has heard all news so far.
func (b *bulletin) announce() {
	b.announcing.Lock()
	defer b.announcing.Unlock()
	b.mu.Lock()
	paths := b.paths
	b.paths = nil
	b.mu.Unlock()
	if len(paths) > 0 {
		slices.Sort(paths)
		b.listener(slices.Compact(paths))
	}
}
