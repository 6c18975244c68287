package replica

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// errBusy means that a note is in the middle of a save, and will be captured at the end of it.
var errBusy = errors.New("another program is writing it")

func (r *Replica) captureAll(saves []settle.Save) {
	for _, save := range saves {
		switch rec := r.owners[save.Path]; {
		case rec != nil:
			_ = r.capture(rec, settle.Save{Path: rec.path(), By: settle.Process{Name: save.By.Name}, Unseen: save.Unseen})
		case note.IsNote(save.Path):
			_ = r.capture(r.record(save.Path), save)
		default:
			r.noteStray(save.Path)
		}
	}
}

// capture records how a note and its siblings differ from their baselines. If it cannot, the note is
// listed as held and tried again, so that only callers who are about to change it need the error.
func (r *Replica) capture(rec *record, save settle.Save) error {
	delete(r.unread, save.Path)
	err := r.tryCapture(rec, save)
	switch {
	case errors.Is(err, errBusy):
		r.unsure[save.Path] = true
	case errors.Is(err, disk.ErrTooLarge):
		r.unread[save.Path] = held(save.Path, TooLarge, "")
	case err != nil:
		r.unread[save.Path] = held(save.Path, Unreadable, err.Error())
	}
	return err
}

func (r *Replica) tryCapture(rec *record, save settle.Save) error {
	if r.settler.Unsettled(save.Path) || rec.file.exists() && r.settler.Unsettled(rec.file.path) {
		return errBusy
	}
	if err := r.room(); err != nil {
		return err
	}
	found, err := r.lookAtNote(rec, save.Path)
	if err != nil {
		return err
	}
	differs := found.body != rec.file.body
	// Appends that have ended cannot be what has the file open now.
	unseen := save.Unseen || !save.Replaces && !r.settler.InUse(found.path)
	if differs && unseen && !found.extends(rec.file) && r.Dir.BeingWritten(found.path) {
		return errBusy
	}
	was := rec.file
	switch removed := r.removedSiblings(rec); {
	case differs || len(removed) > 0:
		r.captureChange(rec, found, removed, save)
	case found.exists():
		found.notice = rec.file.notice
		r.setBaseline(rec, found.baseline, false)
	}
	r.noteRemoval(rec, was, save.By)
	r.readers.afterSave(rec, save, was.rev)
	return nil
}

func (r *Replica) captureChange(rec *record, found sighting, removed []baseline, save settle.Save) {
	was := rec.file
	found.notice = was.notice && was.body == found.body
	for _, b := range rec.siblings { // moved over the note, or copied
		found.notice = found.notice || b.notice && b.body == found.body
	}
	// A sibling's text can arrive before the sibling is seen to go, and the resolution would then be
	// too late to back up what it replaced.
	tookTheirs := found.exists() && slices.ContainsFunc(rec.siblings, func(b baseline) bool {
		return b.body == found.body || b.edited || r.settler.Unsettled(b.path)
	})
	for _, b := range removed {
		r.setBaseline(rec, baseline{path: b.path}, true)
	}
	r.due[rec.name] = rec
	if found.text == nil && found.exists() {
		found.text, _ = r.body(rec, found.body)
	}
	if len(removed) == 0 && r.recognise(rec, found) || !found.exists() && r.followed(rec, removed) {
		return
	}
	rev := r.describe(rec, found, save)
	if len(removed) > 0 && !r.wentAlong(removed, rev.Move) {
		// Only what the user was shown is settled: other siblings, and newer heads, stay in conflict.
		rev.Kind = note.Resolution
		for _, b := range removed {
			// Rule: Removing a sibling settles the version that it showed.
			rev.Parents = append(rev.Parents, r.givenUp(rec, b, found.body))
		}
	}
	text := found.text
	if kept, _ := r.revision(rec, was.rev); found.body == was.body && !found.notice && kept.HasBody() {
		// Keeping mine means the revision's text, which a file that a crash emptied has yet to get back.
		if body, ok := r.body(rec, kept.Body); ok {
			rev, text = rev.WithBody(body), body
		}
	}
	found.rev = r.draft(rec, rev, text).ID
	if save.CutShort {
		rec.tips[len(rec.tips)-1].hold = CutShort
	}
	// A file that kept its name and was synced by its writer need not be synced again.
	durable := save.Durable && !r.touched[was.path] && was.path == found.path && was.stat.Inode == found.stat.Inode
	if r.setBaseline(rec, found.baseline, false); durable {
		delete(r.touched, found.path)
	}
	rec.writer = save.By
	r.noteArrival(rec, found.baseline)
	if rev.Deleted() && rev.Move == "" || rev.Kind == note.Resolution || tookTheirs {
		r.backUpLosers(rec, rev.Body, append(removed, was))
	}
	if i := slices.IndexFunc(removed, func(b baseline) bool { return !b.notice }); i >= 0 && !was.exists() {
		was = removed[i] // it was all that was left of the note
	}
	r.noteLoss(rec, was, rev)
}

// recognise reports whether a file that differs from its baseline needs no revision, because it is one
// that is known: it had no baseline, or a stale writer saved its old text unchanged.
func (r *Replica) recognise(rec *record, found sighting) bool {
	if old, ok := r.revision(rec, rec.file.stale); ok && found.exists() && old.Body == found.body {
		found.rev = old.ID
		r.putBody(rec, found.body, found.text)
		r.setBaseline(rec, found.baseline, false)
		return true
	}
	if !rec.file.rev.IsZero() || len(rec.heads()) == 0 {
		return false
	}
	match, ok := r.findRevision(rec, func(rev Revision) bool { return rev.Body == found.body })
	if ok {
		r.putBody(rec, found.body, found.text)
		r.setBaseline(rec, found.baseline, false)
		r.adoptFile(rec, match)
		r.headsChanged(rec)
	}
	return ok
}

// describe returns the revision that a changed file amounts to.
func (r *Replica) describe(rec *record, found sighting, save settle.Save) note.Revision {
	rev := note.Revision{Path: found.path, Kind: note.Save, Program: save.By.Name, Parents: []note.ID{rec.file.rev}}
	switch {
	case found.notice:
		return rev
	case !found.exists():
		// After a crash, what was removed may have been a stale save that was never recorded.
		rev.Move, rev.Parents[0] = r.destination(rec), cmp.Or(rec.file.stale, rec.file.rev)
		return rev
	}
	rev.Body, rev.Size = found.body, int64(len(found.text))
	if found.body == rec.file.body {
		rev.Size = found.stat.Size
		return rev
	}
	if changed := time.Unix(0, found.stat.Ctime); save.Unseen && changed.Before(r.Now()) {
		rev.Time = changed
	}
	rev.Parents[0] = r.parentOf(rec, found.text)
	rev.Dropped = save.Replaces && r.dropsNewLines(rec, found.text, save.By)
	return rev
}

func (r *Replica) backUpLosers(rec *record, winner note.Hash, shown []baseline) {
	for _, b := range shown {
		if b.body != winner {
			r.backUp(rec, b)
		}
	}
}

func (r *Replica) noteStray(path string) {
	if stat, err := r.Dir.Stat(path); err == nil && stat.Mode.IsRegular() {
		r.strays[path] = true
	} else {
		delete(r.strays, path)
	}
}
