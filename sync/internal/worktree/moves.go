package worktree

import (
	"maps"
	"path"
	"slices"
	"strings"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// moves are renames of notes that are yet to be recorded, by old path.
type moves map[string]settle.Save

// applyMoves records the renames among some saves, and any that went unseen and would otherwise be
// captured as something else.
func (t *Tree) applyMoves(saves []settle.Save) {
	told := moves{}
	for _, save := range saves {
		if save.Kind == settle.Moved {
			t.addRename(told, save)
		}
	}
	t.moveAll(told)
	// Rule: A note that is found under another name with its inode has moved.
	if i := slices.IndexFunc(saves, t.mayHideMove); i >= 0 {
		defer func(cause settle.Process) { t.cause = cause }(t.cause)
		if with := saves[i].With; saves[i].Unseen && len(with) == 1 { // a link and a removal are their maker's move
			t.cause = with[0]
		}
		t.moveAll(t.traceInodes(saves[i].By))
	}
}

// addRename adds the move of a note, or of each note in a folder.
func (t *Tree) addRename(all moves, rename settle.Save) {
	if t.ledger.FileAt(rename.From) != nil {
		all[rename.From] = rename
	} else if t.ledger.HeldNotes(rename.From) {
		for rec := range t.ledger.Records().All() {
			if from := rec.File().Path; note.Within(from, rename.From) {
				all[from] = settle.Save{Path: rename.Path + from[len(rename.From):], By: rename.By}
			}
		}
	}
}

// mayHideMove reports whether a file has another note's inode, or has lost its own with nobody watching.
func (t *Tree) mayHideMove(save settle.Save) bool {
	if rec := t.ledger.Owner(save.Path); rec != nil { // a note is captured with its siblings
		save.Path = rec.Path()
	}
	if save.Kind == settle.Moved || !note.IsNote(save.Path) {
		return false
	}
	stat, there := t.regular(save.Path)
	rec := t.ledger.FileAt(save.Path)
	if rec != nil && there && rec.File().Stat.Inode == stat.Inode && t.isSameFile(rec, save.Path) {
		return false
	}
	return rec != nil && save.By.PID == 0 || there && t.ledger.WithInode(stat.Inode) != nil
}

// traceInodes lists the whole directory, and returns the notes whose files are under other names.
func (t *Tree) traceInodes(by settle.Process) moves {
	found := moves{}
	for file, stat := range t.list("").files() {
		// A file with several names has not left any of them.
		if rec := t.ledger.WithInode(stat.Inode); rec != nil && rec.File().Path != file && !stat.Linked && t.isSameFile(rec, file) {
			found[rec.File().Path] = settle.Save{Path: file, By: by}
		}
	}
	return found
}

// isSameFile reports whether a file that has the inode number of a note's baseline is that note's file.
func (t *Tree) isSameFile(rec *ledger.Record, file string) bool {
	known := rec.File()
	return settle.Lookalike{Born: t.dir.Born(file), Changed: known.Stat.Ctime, Outlived: known.Sure}.IsSame(func() bool {
		return t.holds(file, known.Body)
	})
}

func (t *Tree) moveAll(all moves) {
	for _, from := range slices.Sorted(maps.Keys(all)) {
		t.move(all, from)
	}
}

// move records one of some moves, with the text that the note was last known to have. What has been done
// to the file since is captured afterwards, under the new name. A move that cannot be recorded is
// captured as a deletion and a new note.
func (t *Tree) move(all moves, from string) {
	save, pending := all[from]
	delete(all, from)
	rec := t.ledger.FileAt(from)
	if !pending || rec == nil || rec.File().Notice || !note.IsNote(save.Path) || note.NameOf(save.Path) == rec.Name() {
		return
	}
	was := rec.File()
	text, known := rec.Body(was.Body)
	if _, there := t.regular(save.Path); !known || !there {
		return
	}
	save = settle.Save{Path: save.Path, By: save.By, Replaces: true}
	var dropped ledger.Dropped
	arrive := func(e ledger.Editor) {
		displaced := e.File()
		e.SetDropped(dropped)
		c := change{Save: save, from: from, view: t.takeView(e.Record)}
		t.record(e, sighting{history.Baseline{Path: save.Path, Body: was.Body, Stat: was.Stat}, text}, nil, c)
		t.tellReaders(e.Record, displaced, c)
	}
	_, occupied := all[save.Path] // by a note that has moved too, and must be recorded as leaving first
	err := t.ledger.Update(rec, func(e ledger.Editor) {
		left := settle.Save{Path: from, By: save.By, Replaces: true}
		dropped = rec.Dropped()
		e.SetDropped(ledger.Dropped{}) // or it would pass to whichever note is still at the new name
		t.record(e, sighting{Baseline: history.Baseline{Path: from}}, nil, change{Save: left, to: settle.Arrival{Path: save.Path}})
		t.tellReaders(rec, was, change{Save: left})
		if !occupied {
			arrive(e.Also(t.ledger.Record(save.Path)))
		}
	})
	if err == nil && occupied {
		t.move(all, save.Path)
		_ = t.ledger.Update(t.ledger.Record(save.Path), arrive)
	}
}

// destination returns where a note whose file has gone was moved to, if anywhere. A copy that has turned
// out to be the other half of the move is told where it came from.
func (t *Tree) destination(e ledger.Editor, c change) string {
	switch {
	case !e.File().Exists(): // only its siblings have gone now, and perhaps the moved note with them
		if to := e.MovedTo(e.Own()); to == nil || t.JustGone(to) {
			return ""
		}
		return e.Own().Move
	case c.to.Rev.IsZero():
		return c.to.Path
	}
	copied := t.ledger.FileAt(c.to.Path)
	// A copy is no older than its original. If it is, the original came under this name afterwards.
	if _, there := t.regular(c.to.Path); !there || copied == nil || madeBefore(copied, c.to.Rev, e.Own()) {
		return ""
	}
	e.Also(copied).SetOrigin(c.to.Rev, e.File().Path)
	return c.to.Path
}

func madeBefore(rec *ledger.Record, id note.ID, other history.Revision) bool {
	rev, _ := rec.Revision(id)
	return rev.Order < other.Order
}

// Unpaired returns the new notes that may yet turn out to be half of a move, which only a draft can record.
func (t *Tree) Unpaired() []string { return t.settler.Unpaired(t.textAt) }

func (t *Tree) textAt(path string) note.Hash {
	if rec := t.ledger.FileAt(path); rec != nil {
		return rec.File().Body
	}
	return note.Hash{}
}

// wentAlong reports whether a sibling that is gone now lies where its note was moved, which settles nothing.
func (t *Tree) wentAlong(siblings []history.Baseline, to string) bool {
	if to == "" {
		return false
	}
	folder, _ := path.Split(to)
	entries, err := t.dir.List(strings.TrimSuffix(folder, "/"))
	return err != nil || slices.ContainsFunc(entries, func(e disk.Entry) bool {
		if !note.IsSibling(e.Name) || t.ledger.Owner(folder+e.Name) != nil {
			return false
		}
		body, _, err := t.dir.Read(folder+e.Name, note.MaxSize)
		return err != nil || slices.ContainsFunc(siblings, func(b history.Baseline) bool { return b.Edited || b.Body == note.Sum(body) })
	})
}
