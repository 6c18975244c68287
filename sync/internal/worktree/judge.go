package worktree

import (
	"cmp"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// This file judges a save by what its writer had seen. One from an old read descends from that read. One
// of which nothing is known is an ordinary save, and the new lines that it drops are listed.

func (t *Tree) takeView(rec *ledger.Record) seen.View {
	defer delete(t.views, rec.Name())
	return t.views[rec.Name()]
}

// basisOf returns what a saved text was made from. After a crash only the stored parent is left to say.
func basisOf(rec *ledger.Record, view seen.View, text []byte) seen.Basis {
	if view.At.IsZero() {
		return seen.Basis{Rev: rec.File().Stale, Torn: rec.File().Stale == history.TornRead}
	}
	return view.Basis(text, rec.Lines)
}

// draftSave drafts a new text for a note, and lists what it drops.
func (t *Tree) draftSave(e ledger.Editor, rev note.Revision, text []byte, c change) history.Revision {
	var dropped []lines.Placed
	if old := replaced(e, c); old.HasBody() && slices.Contains(rev.Parents, e.File().Rev) && c.view.Blind(old.ID, text, e.Lines) {
		foreign := func(rev history.Revision) bool { return t.parts.Readers.Foreign(rev.ID, c.By) }
		// Rule: A blind save that drops another writer's new lines is listed.
		dropped = history.Blind{Text: lines.Of(text), Now: t.now(), Foreign: foreign}.Drops(e.Note, old)
	}
	rev.Dropped = len(dropped) > 0
	made := e.Draft(rev, text)
	if earlier := e.Record.Dropped(); rev.Dropped {
		if earlier.Listed(t.now()) {
			dropped = slices.Concat(earlier.Lines, dropped)
		}
		e.SetDropped(ledger.Dropped{Rev: made.ID, At: t.now(), Lines: dropped})
	}
	return made
}

// replaced returns the revision whose text a save takes the place of, if any. A slow save has already
// deleted it.
func replaced(e ledger.Editor, c change) (old history.Revision) {
	switch own := e.Own(); {
	case e.File().Exists() && c.Replaces:
		old = own
	case own.Deleted() && !own.MovedAway() && slices.Contains(own.Parents, c.view.Removed):
		old, _ = e.Revision(c.view.Removed)
	}
	return old
}

// tellReaders follows a capture, whether or not it found a change.
func (t *Tree) tellReaders(rec *ledger.Record, was history.Baseline, c change) {
	if c.By.PID == 0 && t.cause.PID != 0 {
		c.Unseen, c.With = true, []settle.Process{t.cause}
	}
	file := rec.File()
	done := seen.Capture{
		Name: rec.Name(), Before: was.Rev, After: file.Rev, Parent: was.Rev, Began: c.view.At,
		Removes: was.Exists() && !was.Notice && !file.Exists(),
		Whole:   c.Replaces && file.Exists() && was.Body != file.Body && (c.from == "" || was.Exists()) && c.By.PID != 0,
	}
	if done.Began.IsZero() {
		done.Began = cmp.Or(c.Went, t.now())
	}
	switch own := rec.Own(); {
	case own.ID == was.Rev || !own.Local || slices.Contains(c.view.Revisions(), own.ID):
		done.Parent = own.ID // the text was a known one, such as a stale writer's own
	case len(own.Parents) == 0:
		done.Parent = note.ID{}
	case !slices.Contains(own.Parents, was.Rev):
		done.Parent = madeFrom(rec, own.Parents[0], was.Rev)
	}
	t.parts.Readers.Saved(c.Save, done)
	if was.Exists() && was.Body == file.Body {
		t.parts.Readers.Equal(was.Rev, file.Rev)
	}
}

// madeFrom returns whose text a stale save was made from. If it has some of the lines that the present
// revision added, it only filtered that, and whoever knew its parent has yet to see them.
func madeFrom(rec *ledger.Record, parent, present note.ID) note.ID {
	old, _ := rec.Lines(parent)
	newer, _ := rec.Lines(present)
	saved, _ := rec.Lines(rec.File().Rev)
	if kept, _ := newer.Without(old).Split(saved); len(kept) > 0 {
		return present
	}
	return parent
}

// A Writer is who gives a note a text by a command.
type Writer struct {
	By    settle.Process
	Whole bool // it composed all of the text
	Blind bool // it does not say which revision it replaces
}

// Write is Replace for a new text.
func (t *Tree) Write(e ledger.Editor, rev note.Revision, text []byte, w Writer) history.Revision {
	was := e.File()
	c := change{Save: settle.Save{By: w.By, Replaces: w.Whole || w.Blind}}
	if w.Whole {
		c.view = t.parts.Readers.View(w.By, e.Name(), t.now())
	}
	parent := was.Rev
	if was.Exists() || e.Unwritten() {
		rev.Path, parent = cmp.Or(was.Path, rev.Path), e.ParentOf(text, c.view.Basis(text, e.Lines), was.Rev)
	}
	rev.Parents = []note.ID{parent}
	made := t.draftSave(e, rev, text, c)
	if isLoss(was, rev) {
		e.Lose(hold.Singly, t.now())
	}
	t.parts.Readers.Saved(c.Save, seen.Capture{Name: e.Name(), Before: was.Rev, After: made.ID, Parent: parent, Whole: w.Whole, Began: t.now()})
	return made
}
