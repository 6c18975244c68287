package replica

import (
	"cmp"
	"slices"
	"sync"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/worktree"
)

// Work on many notes lets go of the mutex after this many, so a reader waits for one batch and not for
// all of it. A batch that is checked out shares two commits.
const batchSize = 128

// A core is what a Replica and its Link share. The mutex is never held across the network, a kernel
// notification or a wait.
type core struct {
	parts       Parts
	wake, saved chan struct{}

	supplying sync.Mutex // taken first, so that a reader waits behind one download and not hundreds

	announcing sync.Mutex           // held while the listener runs, and taken before mu
	listener   func(paths []string) // set under both

	mu       mutex
	ledger   *ledger.Ledger
	readers  *seen.Readers
	bylines  *worktree.Bylines
	tree     *worktree.Tree
	mount    *worktree.Mount
	checkout *worktree.Checkout
	merger   *merger
	arrivals arrivals
	news     []string // paths that the listener has yet to hear of
	resting  bool     // Tick has said that it has nothing to do soon

	anonymous bool // bylines are not published
}

func newCore(parts Parts) (*core, error) {
	c := &core{parts: parts, wake: make(chan struct{}, 1), saved: make(chan struct{}, 1)}
	files := worktree.NewFiles(parts.Dir, parts.Now)
	c.readers = seen.New(parts.Lookup)
	c.bylines = worktree.NewBylines(c.readers, parts.Describe, parts.Now)
	l, err := ledger.Open(ledger.Parts{
		Cache: parts.Cache, Files: files, Machine: parts.Machine, Now: parts.Now, NewID: parts.NewID,
		Byline: c.bylines.Unknown, Saved: func() { signal(c.saved) },
	})
	if err != nil {
		return nil, err
	}
	c.ledger = l
	c.tree = worktree.New(worktree.Parts{
		Files: files, Ledger: l, Backups: parts.Backups, NewID: parts.NewID, Readers: c.readers, Surroundings: parts.Around,
		Bylines: c.bylines, Changed: c.addNews, Warn: parts.Warn,
	})
	c.mount = worktree.NewMount(c.tree)
	c.merger = &merger{ledger: l, tree: c.tree, warn: parts.Warn, tried: map[note.Name]*attempts{}}
	c.checkout = worktree.NewCheckout(c.tree, c.merger.unasked, parts.Purged)
	return c, nil
}

// locked runs act under the mutex. Whatever it concluded is void if the cache failed meanwhile.
func (c *core) locked(act func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := act()
	if c.resting && c.pause() == shortPause {
		c.resting = false
		signal(c.wake)
	}
	return cmp.Or(c.ledger.Broken(), err)
}

// step is locked for one batch of work on many notes. After a full one it gives way to whoever waited.
func (c *core) step(size int, act func() error) error {
	waited := false
	err := c.locked(func() error {
		defer func() { waited = c.mu.contended() }()
		return act()
	})
	if waited && size == batchSize {
		c.mu.giveWay()
	}
	return err
}

// get asks a question under the mutex.
func get[T any](c *core, question func() T) T {
	c.mu.Lock()
	defer c.mu.Unlock()
	return question()
}

// inBatches visits each item under the mutex.
func inBatches[T any](c *core, items []T, visit func(T) error) error {
	for batch := range slices.Chunk(items, batchSize) {
		err := c.step(len(batch), func() error {
			for _, item := range batch {
				if err := visit(item); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachOf visits, in batches, the notes that are now in one of the ledger's sets.
func (c *core) eachOf(set ledger.Set, visit func(*ledger.Record) error) error {
	return inBatches(c, get(c, set.Sorted), visit)
}

// update makes a change, checks out what it affects, and returns once all of that is durable.
func (c *core) update(change func() error) error {
	var due []*ledger.Record
	err := c.locked(func() error {
		if err := c.ledger.Retry(); err != nil {
			return err
		}
		if err := change(); err != nil {
			return err
		}
		due = c.ledger.Due().Sorted()
		if len(due) > 0 {
			return nil
		}
		return c.ledger.Flush()
	})
	c.announce()
	if err != nil || len(due) == 0 {
		return err
	}
	if err := c.checkOut(due); err != nil {
		return err
	}
	return c.locked(c.ledger.Flush)
}

// checkOut writes the files of some notes. It goes on to those that are due if it has made a revision,
// from a merge or a save of the last moment, which a merge may have carried to another note.
func (c *core) checkOut(notes []*ledger.Record) error {
	if len(notes) == 0 {
		return nil
	}
	before := get(c, c.ledger.Order)
	if err := c.checkOutOnce(notes); err != nil || get(c, c.ledger.Order) == before {
		return err
	}
	return c.checkOutOnce(get(c, c.ledger.Due().Sorted))
}

// checkOutOnce has removals go first, since they may free a name that another note needs.
func (c *core) checkOutOnce(notes []*ledger.Record) error {
	var removals, others []*ledger.Record
	err := inBatches(c, notes, func(rec *ledger.Record) error {
		switch err := c.merger.unasked(rec); {
		case err != nil:
			return err
		case !c.ledger.Behind().Has(rec):
			c.checkout.Unblock(rec)
			c.ledger.SetDue(rec, false)
		case slices.ContainsFunc(rec.Heads(), history.Revision.Deleted):
			removals = append(removals, rec)
		default:
			others = append(others, rec)
		}
		return nil
	})
	for _, group := range [][]*ledger.Record{removals, others} {
		for batch := range slices.Chunk(group, batchSize) {
			if err == nil {
				err = c.step(len(batch), func() error { return c.write(batch...) })
				c.announce()
			}
		}
	}
	return err
}

// write checks out one batch, under the mutex.
func (c *core) write(batch ...*ledger.Record) error {
	if err := c.checkout.Run(batch); err != nil {
		return err
	}
	c.renewPlaceholder()
	return c.ledger.Scrub()
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
