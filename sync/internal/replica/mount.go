package replica

import (
	"slices"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// Do carries out one operation of a mount.
func (r *Replica) Do(op settle.Op, act func() error) (err error) {
	_ = r.locked(func() error {
		err = r.mount.Do(op, act)
		return nil
	})
	return err
}

// Introduce says that a process is an agent, and gives its session's id if that is known.
func (r *Replica) Introduce(agent settle.Process, session string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readers.Introduce(agent, session)
}

// Saw says that an agent has been shown all of a revision.
func (r *Replica) Saw(agent settle.Process, path string, rev note.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readers.Shown(agent, note.NameOf(path), rev)
}

// SavedBy reports whether a revision is known to be the work of an agent's session alone.
func (r *Replica) SavedBy(agent settle.Process, rev note.ID) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.readers.SavedBy(rev, agent)
}

func (r *Replica) Settled(path string, stat disk.Stat) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tree.Settled(path, stat)
}

// Attach says that a mount now reports every change through Do, and is to be told of check-outs. With
// nil it says that the mount has ended.
func (r *Replica) Attach(listener func(paths []string)) error {
	r.announcing.Lock()
	defer r.announcing.Unlock()
	return r.locked(func() error {
		r.listener, r.news = listener, nil
		home := r.ledger.Home()
		home.Mounted = listener != nil
		return r.ledger.SetHome(home)
	})
}

// Attached reports whether a mount reports every change.
func (r *Replica) Attached() bool { return get(r.core, r.ledger.Home).Mounted }

// addNews keeps a path that has changed, until the mount can be told outside the mutex.
func (c *core) addNews(path string) {
	if c.listener != nil && note.IsVisible(path) {
		c.news = append(c.news, path)
	}
}

// announce returns only when the mount has heard all news so far.
func (c *core) announce() {
	c.announcing.Lock()
	defer c.announcing.Unlock()
	c.mu.Lock()
	paths := c.news
	c.news = nil
	c.mu.Unlock()
	if len(paths) > 0 {
		slices.Sort(paths)
		c.listener(slices.Compact(paths))
	}
}
