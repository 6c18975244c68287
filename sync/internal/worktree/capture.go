package worktree

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// ErrBusy means that a note is in the middle of a save, and will be captured at the end of it.
var ErrBusy = errors.New("another program is writing it")

// A change is a save, with the other end of the move that it is half of, if any.
type change struct {
	settle.Save
	from string         // where its text was moved from
	to   settle.Arrival // where it has gone
	view seen.View      // what its writer had seen

	witnessed *circumstances // nil unless the mount saw it removed, or created by git
}

// Apply records what has settled: moves, then saves, and then deletions, when the notes that they may
// have been copied to are known.
func (t *Tree) Apply(saves []settle.Save) {
	t.applyMoves(saves)
	t.ApplyScanned(saves)
}

// ApplyScanned is Apply for saves whose moves have been recorded.
func (t *Tree) ApplyScanned(saves []settle.Save) {
	defer t.countStranded()
	var deletions []settle.Save
	for _, save := range saves {
		if rec := t.ledger.Owner(save.Path); rec != nil && save.Kind != settle.Moved {
			// A note is captured with its siblings, and only its own save says who changed it.
			if slices.ContainsFunc(saves, func(own settle.Save) bool { return own.Path == rec.Path() && own.Kind != settle.Moved }) {
				continue
			}
			save = settle.Save{Kind: save.Kind, Path: rec.Path(), Went: save.Went, By: settle.Process{Name: save.By.Name}, Unseen: save.Unseen}
		}
		switch {
		case save.Kind == settle.Moved:
		case !note.IsNote(save.Path):
			t.checkStray(save.Path)
		case save.Kind == settle.Deleted:
			deletions = append(deletions, save)
		default:
			_ = t.capture(t.ledger.Record(save.Path), change{Save: save})
		}
	}
	copies := t.settler.Pair(deletions, t.textAt)
	for _, save := range deletions {
		_ = t.capture(t.ledger.Record(save.Path), change{Save: save, to: copies[save.Path]})
	}
}

// Capture brings notes up to date with their files, for a caller that is about to change them. It returns
// why each cannot be relied on, or nil.
func (t *Tree) Capture(paths ...string) []error {
	saves, errs := make([]settle.Save, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		saves[i] = t.settler.Demand(path)
	}
	defer t.countStranded()
	t.applyMoves(saves)
	for i, save := range saves {
		errs[i] = t.capture(t.ledger.Record(save.Path), change{Save: save})
	}
	return errs
}

// capture records how a note and its siblings differ from their baselines. If it cannot, the note is
// listed as held and tried again, so that only callers who are about to change it need the error.
func (t *Tree) capture(rec *ledger.Record, c change) error {
	delete(t.unread, c.Path)
	delete(t.busy, c.Path)
	err := t.tryCapture(rec, c)
	switch {
	case errors.Is(err, ErrBusy):
		t.unsure[c.Path] = true
	case errors.Is(err, disk.ErrTooLarge):
		t.unread[c.Path] = hold.Explain(c.Path, hold.TooLarge, "")
	case err != nil:
		t.unread[c.Path] = hold.Explain(c.Path, hold.Unreadable, err.Error())
	}
	return err
}

func (t *Tree) tryCapture(rec *ledger.Record, c change) error {
	was := rec.File()
	if t.settler.Unsettled(c.Path) || was.Exists() && t.settler.Unsettled(was.Path) {
		return ErrBusy
	}
	found, err := t.lookAtNote(was, c.Path)
	found = overlookPlaceholder(found, was, c)
	// Appends that have ended cannot be what has the file open now.
	unseen := c.Unseen || !c.Replaces && !t.settler.InUse(found.Path)
	switch {
	case err != nil:
		return err
	case was.Exists() && !found.Exists() && c.Kind != settle.Deleted:
		t.settler.Missed(was.Path, t.now())
		return ErrBusy
	case found.Body != was.Body && unseen && !found.extends(was) && t.dir.BeingWritten(found.Path):
		t.busy[c.Path] = true
		return ErrBusy
	case found.Body != was.Body && !c.Replaces && was.Exists() && !found.extends(was):
		c.With = append(c.With, settle.Process{}) // no append did all of that, so a writer has gone unseen
	}
	return t.ledger.Update(rec, func(e ledger.Editor) {
		c.view, c.witnessed = t.takeView(rec), t.takeCircumstances(c.Path)
		switch removed := t.removedSiblings(e); {
		case found.Body != was.Body || len(removed) > 0:
			t.record(e, found, removed, c)
		case found.Exists():
			found.Notice = was.Notice
			t.setBaseline(e, found.Baseline, false)
		}
		t.tellReaders(rec, was, c)
	})
}

// lookAtNote finds a note that was last heard of at a path. Its baseline's spelling comes first: one
// disk can hold both Unicode forms of a name, and only one of them is the note.
func (t *Tree) lookAtNote(known history.Baseline, file string) (sighting, error) {
	if known.Exists() && known.Path != file {
		s, err := t.look(known.Path, known)
		if err != nil || s.Exists() {
			if twin, err := t.dir.Stat(file); err == nil && twin.Inode != s.Stat.Inode {
				t.unread[file] = hold.Explain(file, hold.SameName, "")
			}
			return s, err
		}
	}
	return t.look(file, known)
}

// record drafts a note's changed file, and the removal of some of its siblings.
func (t *Tree) record(e ledger.Editor, found sighting, removed []history.Baseline, c change) {
	e = e.By(t.parts.Bylines.ofSave(slices.Concat(c.With, []settle.Process{t.cause, c.By})))
	was := e.File()
	found.Notice = was.Notice && was.Body == found.Body
	for _, b := range e.Siblings() { // moved over the note, or copied
		found.Notice = found.Notice || b.Notice && b.Body == found.Body
	}
	// A sibling's text can arrive before the sibling is seen to go, and the resolution would then be
	// too late to back up what it replaced.
	tookTheirs := found.Exists() && slices.ContainsFunc(e.Siblings(), func(b history.Baseline) bool {
		return b.Body == found.Body || b.Edited || t.settler.Unsettled(b.Path)
	})
	for _, b := range removed {
		t.setBaseline(e, history.Baseline{Path: b.Path}, true)
	}
	if found.text == nil && found.Exists() {
		found.text, _ = e.Body(found.Body)
	}
	basis := basisOf(e.Record, c.view, found.text)
	basis.Partial = c.Partial
	if len(removed) == 0 && t.recognise(e, found, e.StaleParent(basis.Rev), c.from) {
		return
	}
	rev, text := t.describe(e, found, basis, c)
	if rev.Size == 0 || rev.Move != "" || !was.Exists() {
		t.suspect(e.Note, history.Origin(e.Note))
	}
	switch {
	case len(removed) > 0 && (!rev.Deleted() || !t.wentAlong(removed, rev.Move)):
		// Only what the user was shown is settled: other siblings, and newer heads, stay in conflict.
		rev.Kind = note.Resolution
		for _, b := range removed {
			// Rule: Removing a sibling settles the version that it showed.
			rev.Parents = append(rev.Parents, t.GivenUp(e.Record, b, found.Body))
		}
	case !was.Exists() && !found.Exists():
		return // the siblings have followed a move that is already recorded
	}
	cutShort := c.CutShort || found.Stat.CutShort()
	byGit := rev.Move == "" && t.byGit(e.Record, found, c)
	if rev.HasBody() && rev.Kind == note.Save && !tookTheirs && !cutShort && !byGit {
		found.Rev = t.draftSave(e, rev, text, c).ID
	} else {
		found.Rev = e.Draft(rev, text).ID
	}
	if cutShort && !history.HeldForGit(e.Note) {
		e.Hold(found.Rev, hold.CutShort)
	}
	if byGit {
		history.HoldForGit(e.Editor, found.Rev)
	}
	// A file that kept its name and was synced by its writer need not be synced again.
	durable := c.Durable && !t.unsynced[was.Path] && was.Path == found.Path && was.Stat.Inode == found.Stat.Inode
	t.setBaseline(e, found.Baseline, false)
	if durable {
		delete(t.unsynced, found.Path)
	}
	if rev.Size > 0 && rev.Move == "" && !was.Exists() {
		t.settler.Arrived(rev.Body, settle.Arrival{Path: found.Path, Rev: found.Rev})
	}
	if rev.Deleted() && rev.Move == "" || rev.Kind == note.Resolution || tookTheirs {
		for _, b := range append(removed, was) {
			if b.Body != rev.Body {
				t.backUp(e.Record, b)
			}
		}
	}
	if i := slices.IndexFunc(removed, func(b history.Baseline) bool { return !b.Notice }); i >= 0 && !was.Exists() {
		was = removed[i] // it was all that was left of the note
	}
	if isLoss(was, rev) {
		e.Lose(t.mannerOfLoss(e.Record, c), cmp.Or(c.Went, t.now()))
	}
}

// recognise reports whether a file that differs from its baseline needs no revision, because it is one
// that is known: a stale writer saved its old text unchanged, or it had no baseline.
func (t *Tree) recognise(e ledger.Editor, found sighting, stale note.ID, movedFrom string) bool {
	match, ok := e.Revision(stale)
	ok = ok && found.Exists() && match.Body == found.Body
	adopted := !ok && e.File().Rev.IsZero() && len(e.Heads()) > 0
	if adopted {
		match, ok = e.Find(func(rev history.Revision) bool { return rev.Explains(found.Body, movedFrom) })
	}
	if !ok {
		return false
	}
	found.Rev = match.ID
	e.PutBody(found.Body, found.text)
	t.setBaseline(e, found.Baseline, false)
	if adopted {
		t.BackUpAdopted(e.Record)
	}
	return true
}

// describe returns the revision that a changed file amounts to, and its text.
func (t *Tree) describe(e ledger.Editor, found sighting, basis seen.Basis, c change) (note.Revision, []byte) {
	was := e.File()
	rev := note.Revision{Path: found.Path, Kind: note.Save, Program: c.By.Name, Parents: []note.ID{was.Rev}}
	switch {
	case found.Notice:
		return rev, nil
	case !found.Exists():
		// After a crash, what was removed may have been a stale save that was never recorded.
		rev.Move, rev.Parents[0] = t.destination(e, c), cmp.Or(e.StaleParent(basis.Rev), was.Rev)
		if basis.Torn {
			rev.Parents = nil
		}
		return rev, nil
	}
	rev.Move = c.from
	if found.Body == was.Body {
		// Keeping mine means the revision's text, which a file that a crash emptied has yet to get back.
		if body, ok := e.Body(e.Own().Body); ok && e.Own().HasBody() {
			return rev.WithBody(body), body
		}
		rev.Body, rev.Size = found.Body, found.Stat.Size
		return rev, found.text
	}
	rev.Body, rev.Size, rev.Parents[0] = found.Body, int64(len(found.text)), e.ParentOf(found.text, basis, was.Rev)
	if changed := time.Unix(0, found.Stat.Ctime); c.Unseen && changed.Before(t.now()) {
		rev.Time = changed
	}
	return rev, found.text
}
