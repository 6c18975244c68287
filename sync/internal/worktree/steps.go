package worktree

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// incoming names the hidden file that holds an intent's new bytes for as long as swapInSteps is under way.
func incoming(in ledger.Intent) string { return note.Staged(note.Name(in.Staged).ID()) }

// swapInSteps puts a staged file in place on a disk that has only plain renames, and ends as swap would
// have. A rename onto the note's name could overwrite a save, so the old file leaves first, and the new
// one takes the name only if it is still free.
func (c *Checkout) swapInSteps(e ledger.Editor, intent int) error {
	in := e.Record.Intents()[intent]
	if err := c.dir.Rename(in.Staged, incoming(in)); err != nil {
		return err
	}
	var err error
	if in.From.Exists() {
		err = c.dir.Rename(in.To.Path, in.Staged)
	}
	if err == nil {
		err = c.duplicate(incoming(in), in.To.Path)
	}
	if err == nil {
		err = c.dir.Remove(incoming(in))
	}
	if err != nil {
		// Rule: A note that check-out had moved aside is not taken for deleted.
		c.abandonSteps(e, intent)
	}
	return err
}

// duplicate gives a name that nothing has to a durable file's bytes: all at once, if the disk has hard links.
func (f *Files) duplicate(from, to string) error {
	if err := f.dir.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	body, stat, err := f.dir.Read(from, note.MaxSize)
	if err != nil {
		return err
	}
	if err := f.dir.Create(to, body, stat); err != nil {
		return err
	}
	return f.dir.Sync([]string{to})
}

// abandonSteps makes the baseline true to what a failure or a crash has left of swapInSteps, so that none
// of it is captured as the user's doing. It changes no file, and so cannot fail: the next check-out writes
// what is lacking.
func (c *Checkout) abandonSteps(e ledger.Editor, intent int) {
	in := e.Record.Intents()[intent]
	c.litter = append(c.litter, incoming(in))
	if _, err := c.dir.Stat(in.Staged); in.From.Exists() && errors.Is(err, fs.ErrNotExist) {
		return // the old file never left
	}
	text, placed, _ := c.dir.Read(incoming(in), note.MaxSize)
	found, stat, err := c.dir.Read(in.To.Path, note.MaxSize)
	if err == nil && (note.Sum(found) == in.To.Body || stat.Inode == placed.Inode) {
		c.markDone(e, intent)
		c.unsynced[in.To.Path] = true // it may be a copy
		return
	}
	endIntent(e, intent)
	left := history.Baseline{Path: in.To.Path, Rev: in.From.Rev, Stat: disk.Stat{Mode: in.From.Stat.Mode}}
	if err == nil && bytes.HasPrefix(text, found) { // a copy that was cut short
		left.Body, left.Stat = note.Sum(found), stat
	}
	switch {
	case !in.Sibling:
		left.Stale = history.TornRead // whoever saves it next may have found it missing, or in part
	case left.Exists():
		left.Rev = cmp.Or(in.From.Rev, in.To.Rev)
	default:
		left.Rev = note.ID{}
	}
	c.setBaseline(e, left, in.Sibling)
	c.unsure[left.Path] = true
	c.parts.Changed(left.Path)
}

// moveToUnused moves a file to a name that check-out has just made up, and that nobody else has reason to take.
func (f *Files) moveToUnused(from, to string) error {
	err := f.dir.Move(from, to)
	if errors.Is(err, disk.ErrPlainRenames) {
		return f.dir.Rename(from, to)
	}
	return err
}
