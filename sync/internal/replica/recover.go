package replica

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// rescued is the backup of a staged file that no intent explains, because the cache was lost with it.
const rescued note.Name = "interrupted.md"

// recover runs before any capture. Without it, a file that check-out had just replaced would be
// captured as an edit of the old revision, and conflict with the very head that it came from.
func (r *Replica) recover() error {
	for _, rec := range r.behind.sorted() {
		if err := errors.Join(r.room(), r.recoverIntents(rec)); err != nil {
			return err
		}
	}
	if err := r.sweep(); err != nil {
		return err
	}
	if r.meta.Placement != r.Placement {
		if err := r.dropBaselines(); err != nil {
			return err
		}
	} else if r.meta.Mounted {
		r.recallArrivals()
		if err := r.undoTruncations(); err != nil {
			return err
		}
	}
	if r.meta.Placement != r.Placement || r.meta.Mounted {
		r.meta.Placement, r.meta.Mounted = r.Placement, false
		r.grow(writeCost)
	}
	maps.Copy(r.due, r.behind)
	return r.flush()
}

func (r *Replica) recoverIntents(rec *record) error {
	for i := range rec.intents {
		if in := &rec.intents[i]; !in.done {
			done, err := r.wasCarriedOut(rec, *in)
			if err != nil {
				return err
			}
			// Rule: Recovery finishes a check-out that a crash interrupted.
			if done {
				r.happened(rec, in)
			}
		}
	}
	r.dropIntents(rec)
	r.finishIntents(rec)
	return nil
}

// wasCarriedOut tells from the staged file: it holds the new bytes until the change, and after it the
// displaced ones, or is gone.
func (r *Replica) wasCarriedOut(rec *record, in intent) (bool, error) {
	holdsNew := func(file string) bool {
		body, _, err := r.Dir.Read(file, note.MaxSize)
		return err == nil && note.Sum(body) == in.to.body
	}
	_, err := r.Dir.Stat(in.staged)
	switch {
	case err == nil:
		return in.from.exists() && !holdsNew(in.staged), nil
	case !errors.Is(err, fs.ErrNotExist):
		return false, err
	case in.from.exists():
		return holdsNew(in.to.path), nil
	}
	_, err = r.Dir.Stat(in.to.path)
	return err == nil || in.sibling && holdsNew(rec.path()), nil // the user may have taken it since
}

// sweep removes the staged files that no intent refers to.
func (r *Replica) sweep() error {
	staged, err := r.Dir.Staged()
	for _, rec := range r.behind {
		for _, in := range rec.intents {
			staged = slices.DeleteFunc(staged, func(file string) bool { return file == in.staged })
		}
	}
	for _, file := range staged {
		if body, _, err := r.Dir.Read(file, note.MaxSize); err == nil && len(r.records) == 0 {
			if err := r.Backups.Keep(rescued, r.NewID(), body, r.Now()); err != nil {
				return err
			}
		}
		r.litter = append(r.litter, file)
		r.grow(0)
	}
	return err
}

// Relocate moves on to a directory that the baselines do not describe, so that what it lacks is written
// again and not deleted.
func (r *Replica) Relocate(dir Dir) error {
	return r.locked(func() error {
		r.Dir, r.settler = dir, settle.Settler{}
		clear(r.unread)
		if err := r.dropBaselines(); err != nil {
			return err
		}
		return r.flush()
	})
}

func (r *Replica) dropBaselines() error {
	// A held wipe was how the old directory ended.
	if _, err := r.undelete(r.wipe.sorted(), ""); err != nil && !errors.As(err, new(Missing)) {
		return err
	}
	clear(r.owners)
	for _, rec := range r.records.sorted() {
		if err := r.room(); err != nil {
			return err
		}
		rec.file, rec.siblings = baseline{}, nil
		r.checkedOut(rec)
		r.due[rec.name] = rec
	}
	return nil
}

// undoTruncations follows the death of a mount. A note that it left empty was being saved in place, by
// a program that was told of the failure, so the note is written again instead of captured. One
// that is open is being saved now.
func (r *Replica) undoTruncations() error {
	for _, rec := range r.records.sorted() {
		if rec.file.stat.Size == 0 {
			continue
		}
		if stat, err := r.Dir.Stat(rec.file.path); err == nil && stat.Mode.IsRegular() && stat.Size == 0 && !r.Dir.BeingWritten(rec.file.path) {
			if slices.ContainsFunc(rec.siblings, func(b baseline) bool { return b.body == note.Sum(nil) && b.stat.Inode == stat.Inode }) {
				continue // the user has taken an empty version
			}
			if err := r.room(); err != nil {
				return err
			}
			r.setBaseline(rec, baseline{path: rec.file.path, rev: rec.file.rev, body: note.Sum(nil), stat: stat}, false)
		}
	}
	return nil
}
