package worktree

import (
	"errors"
	"io/fs"
	"slices"
	"sync"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// rescued is the backup of a staged file that no intent explains, because the cache was lost with it.
const rescued note.Name = "interrupted.md"

// Recover comes before any capture. Without it, a file that check-out had just replaced would be
// captured as an edit of the old revision, and conflict with the very head that it came from.
func (c *Checkout) Recover() error {
	for _, rec := range c.ledger.Behind().Sorted() {
		var unknown error
		err := c.ledger.Update(rec, func(e ledger.Editor) { unknown = c.recoverIntents(e) })
		if err := errors.Join(err, unknown); err != nil {
			return err
		}
	}
	return c.sweep()
}

func (c *Checkout) recoverIntents(e ledger.Editor) error {
	for i, in := range e.Record.Intents() {
		if in.Done {
			continue
		}
		switch _, err := c.dir.Stat(incoming(in)); {
		case err == nil:
			// Rule: A note that check-out had moved aside is not taken for deleted.
			c.abandonSteps(e, i)
			continue
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
		done, err := c.wasCarriedOut(e.Record, in)
		if err != nil {
			return err
		}
		// Rule: Recovery finishes a check-out that a crash interrupted.
		if done {
			c.markDone(e, i)
		}
	}
	c.dropIntents(e.Record)
	c.finishIntents(e)
	return nil
}

// wasCarriedOut tells from the staged file: it holds the new bytes until the change, and after it the
// displaced ones, or is gone.
func (c *Checkout) wasCarriedOut(rec *ledger.Record, in ledger.Intent) (bool, error) {
	_, err := c.dir.Stat(in.Staged)
	switch {
	case err == nil:
		return in.From.Exists() && !c.holds(in.Staged, in.To.Body), nil
	case !errors.Is(err, fs.ErrNotExist):
		return false, err
	case in.From.Exists():
		return c.holds(in.To.Path, in.To.Body), nil
	}
	_, err = c.dir.Stat(in.To.Path)
	return err == nil || in.Sibling && c.holds(rec.Path(), in.To.Body), nil // the user may have taken it since
}

// sweep removes the staged files that no intent refers to.
func (c *Checkout) sweep() error {
	staged, err := c.dir.Staged()
	for rec := range c.ledger.Behind().All() {
		for _, in := range rec.Intents() {
			staged = slices.DeleteFunc(staged, func(file string) bool { return file == in.Staged })
		}
	}
	for _, file := range staged {
		if body, _, err := c.dir.Read(file, note.MaxSize); err == nil && c.ledger.Records().Len() == 0 {
			if err := c.parts.Backups.Keep(rescued, c.parts.NewID(), body, c.now()); err != nil {
				return err
			}
		}
		c.litter = append(c.litter, file)
	}
	return err
}

// StartOver moves on to a directory that the baselines do not describe, so that what it lacks is written
// again and not deleted.
func (c *Checkout) StartOver(dir Dir) error {
	c.dir, c.settler = dir, settle.Settler{}
	clear(c.unread)
	for _, rec := range c.ledger.Records().Sorted() {
		err := c.ledger.Update(rec, func(e ledger.Editor) {
			for _, b := range e.Siblings() {
				e.SetBaseline(history.Baseline{Path: b.Path}, true)
			}
			e.SetBaseline(history.Baseline{}, false)
			e.DropUndone()
		})
		if err != nil {
			return err
		}
		c.ledger.SetDue(rec, true)
	}
	return nil
}

// UndoTruncations follows the death of a mount. A note that it left empty was being saved in place, by
// a program that was told of the failure, so the note is written again instead of captured. One
// that is open is being saved now, and an empty note or sibling may have been moved over it.
func (c *Checkout) UndoTruncations() error {
	empty := note.Sum(nil)
	moved := sync.OnceValue(func() moves { return c.traceInodes(settle.Process{}) })
	for _, rec := range c.ledger.Records().Sorted() {
		file := rec.File()
		if file.Stat.Size == 0 {
			continue
		}
		stat, there := c.regular(file.Path)
		taken := slices.ContainsFunc(rec.Siblings(), func(b history.Baseline) bool { return b.Body == empty && b.Stat.Inode == stat.Inode })
		if from := c.ledger.WithInode(stat.Inode); from != nil && from.File().Body == empty {
			taken = c.isSameFile(from, file.Path)
		}
		if !there || stat.Size > 0 || taken || c.dir.BeingWritten(file.Path) {
			continue
		}
		// The empty file is a new one if the note had just been moved, and the crash lost the record of that.
		if stat.Inode != file.Stat.Inode && note.IsNote(moved()[file.Path].Path) {
			continue
		}
		emptied := history.Baseline{Path: file.Path, Rev: file.Rev, Body: empty, Stat: stat}
		if err := c.ledger.Update(rec, func(e ledger.Editor) { c.setBaseline(e, emptied, false) }); err != nil {
			return err
		}
	}
	return nil
}
