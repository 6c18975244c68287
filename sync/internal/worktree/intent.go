package worktree

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
)

// carryOut changes the files as a note's intents say. No file is ever overwritten: each is exchanged
// with its staged successor, or moved aside, and then examined.
func (c *Checkout) carryOut(e ledger.Editor) {
	due := c.ledger.Due().Has(e.Record) // what it has been planned from is out of date already
	var err error
	// New siblings first, so that a version is never out of sight while it changes places.
	for _, replaces := range []bool{false, true} {
		for i, in := range e.Record.Intents() {
			if err == nil && !in.Done && in.From.Exists() == replaces {
				err = c.swap(in)
				if errors.Is(err, disk.ErrPlainRenames) {
					err = c.swapInSteps(e, i)
				}
				if err == nil {
					c.markDone(e, i)
				}
			}
		}
	}
	c.dropIntents(e.Record)
	c.ledger.SetDue(e.Record, due)
	c.finishIntents(e)
	if err != nil {
		c.block(e.Record, err)
	}
}

func (c *Checkout) swap(in ledger.Intent) error {
	switch {
	case !in.From.Exists() && !c.folderSpelledSo(in.To.Path):
		return fs.ErrExist
	case !in.From.Exists():
		return c.dir.Move(in.Staged, in.To.Path)
	case in.To.Exists():
		return c.dir.Exchange(in.Staged, in.To.Path)
	}
	if err := c.moveToUnused(in.From.Path, in.Staged); err != nil {
		return err
	}
	for folder := path.Dir(in.From.Path); folder != "." && c.dir.RemoveFolder(folder) == nil; {
		folder = path.Dir(folder)
	}
	return nil
}

// markDone moves the baseline on. The new Stat is not trusted until the file has been read back.
func (c *Checkout) markDone(e ledger.Editor, intent int) {
	in := endIntent(e, intent)
	b := in.To
	if b.Exists() {
		b.Stat, _ = c.dir.Stat(b.Path)
		if other := c.ledger.WithInode(b.Stat.Inode); other != nil && other != e.Record && c.isSameFile(other, b.Path) {
			b.Stat.Inode = 0 // another note has been moved over it already, and is yet to be traced
		}
	}
	c.show(e, b, in.Sibling)
	// The bytes were synced when they were staged, which leaves only the name.
	delete(c.unsynced, b.Path)
	c.unsynced[path.Dir(b.Path)] = true
	c.parts.Changed(b.Path)
}

// endIntent records that nothing is left to do for an intent but to examine the file that it displaced.
func endIntent(e ledger.Editor, intent int) ledger.Intent {
	intents := slices.Clone(e.Record.Intents())
	intents[intent].Done = true
	e.SetIntents(intents)
	return intents[intent]
}

// finishIntents deals with the displaced files, but for those that a program still has open for writing.
func (c *Checkout) finishIntents(e ledger.Editor) {
	if len(e.Record.Intents()) == 0 {
		return
	}
	left := slices.DeleteFunc(slices.Clone(e.Record.Intents()), func(in ledger.Intent) bool {
		return !in.From.Exists() || !c.dir.BeingWritten(in.Staged) && c.keepDisplaced(e, in)
	})
	if len(left) < len(e.Record.Intents()) {
		e.SetIntents(left)
	}
	if len(left) > 0 {
		c.ledger.SetDue(e.Record, true)
	}
}

// keepDisplaced makes sure that nothing goes with a displaced file. If it is not its baseline, someone
// saved at the last moment: a note's text becomes a draft, and anything else goes back into view.
func (c *Checkout) keepDisplaced(e ledger.Editor, in ledger.Intent) bool {
	body, _, err := c.dir.Read(in.Staged, note.MaxSize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true
	case err == nil && note.Sum(body) == in.From.Body:
		if _, ok := e.Body(in.From.Body); !ok && !in.From.Notice {
			e.PutBody(in.From.Body, body)
		}
		if in.BackUp {
			c.backUp(e.Record, in.From)
		}
	case err == nil && !in.Sibling:
		parent := e.ParentOf(body, seen.Basis{Torn: in.From.Stale == history.TornRead}, in.From.Rev)
		// Rule: A save that check-out displaces becomes a draft.
		e.Draft(note.Revision{Path: in.From.Path, Kind: note.Save, Parents: []note.ID{parent}}.WithBody(body), body)
	default:
		stray := c.freeSibling(e.Record)
		c.unsynced[stray] = true
		c.parts.Changed(stray)
		defer c.checkStray(stray)
		return c.moveToUnused(in.Staged, stray) == nil
	}
	c.litter = append(c.litter, in.Staged)
	return true
}

func (c *Checkout) dropIntents(rec *ledger.Record) {
	c.litter = append(c.litter, c.ledger.DropIntents(rec)...)
}
