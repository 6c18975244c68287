// Package replica is one machine's copy of a vault: the directory and its history. It puts the ledger and
// the tree under one mutex, and offers them to a mount and to commands as a Replica, and to sync as a
// Link. It never uses the network, and is given its clock, ids, cache and directory.
package replica

import (
	"errors"
	"io/fs"
	"sync"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/worktree"
)

// Parts is everything that a replica touches.
type Parts struct {
	Cache     ledger.Cache
	Dir       worktree.Dir
	Backups   worktree.Backups
	Machine   string
	Placement string // the baselines hold only while this stays the same
	Now       func() time.Time
	NewID     func() note.ID
	Lookup    func(pid int) (seen.Info, bool)
	Describe  worktree.Describer // may be nil
	Around    worktree.Surroundings
	Purged    func(purge note.Revision) error // erases what is kept elsewhere of the text that a purge forgets; may be nil
	Warn      func(error)                     // for failures that lose nothing and stop nothing
}

// A Replica is safe for concurrent use.
type Replica struct {
	*core
	rechecked, relinked time.Time

	undeleting sync.Mutex // taken before mu, so that two commands cannot both bring one note back
}

// Open loads a replica, and finishes or drops whatever a crash interrupted before anything can be
// captured.
func Open(parts Parts) (*Replica, error) {
	c, err := newCore(parts)
	if err != nil {
		return nil, err
	}
	r := &Replica{core: c}
	home, born := c.ledger.Home(), parts.Dir.Born("")
	switch err = c.checkout.Recover(); {
	case err != nil:
	case home.Placement != parts.Placement, born != 0 && home.Born != 0 && born != home.Born:
		err = r.startOver(parts.Dir)
	case home.Mounted:
		err = c.checkout.UndoTruncations()
	}
	if err != nil {
		return nil, err
	}
	err = c.ledger.SetHome(ledger.Home{Placement: parts.Placement, Born: born})
	r.rescreen()
	return r, err
}

// Relocate moves on to a directory that the baselines do not describe, so that what it lacks is written
// again and not deleted.
func (r *Replica) Relocate(dir worktree.Dir) error {
	return r.locked(func() error {
		if err := r.startOver(dir); err != nil {
			return err
		}
		home := r.ledger.Home()
		home.Born = dir.Born("")
		return r.ledger.SetHome(home)
	})
}

// startOver first undoes a held wipe, which was only how the old directory ended.
func (r *Replica) startOver(dir worktree.Dir) error {
	for _, rec := range r.ledger.Wipe().Sorted() {
		_, err := r.rewind(undeletion(rec), Edit{})
		if gone := errors.As(err, new(history.Missing)) || errors.Is(err, fs.ErrNotExist); err != nil && !gone {
			return err
		}
	}
	return r.checkout.StartOver(dir)
}

// Close captures the saves that are only waiting for quiet, and makes everything durable.
func (r *Replica) Close() error {
	return r.update(func() error {
		r.mount.Drain()
		r.renewPlaceholder()
		return nil
	})
}

// known returns the record of a note that has any history.
func (c *core) known(path string) (*ledger.Record, error) {
	if !note.IsNote(path) {
		return nil, notNote(path)
	}
	if rec := c.ledger.Record(path); c.ledger.Records().Has(rec) {
		return rec, nil
	}
	if h, ok := c.tree.Unread()[path]; ok {
		return nil, hint.With(history.Refuse(fs.ErrNotExist, "%s has not been recorded: %s", path, h.Detail), "%s", h.Hint)
	}
	return nil, history.Refuse(fs.ErrNotExist, "there is no note %s", path)
}

func notNote(path string) error {
	return hint.With(history.Refuse(fs.ErrInvalid, "%q does not name a note", path),
		"a note's path is inside the memory directory, ends in .md but not .conflict.md, and has no part that starts with a dot")
}
