package replica

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// carryOut changes the files as a note's intents say. No file is ever overwritten: each is exchanged
// with its staged successor, or moved aside, and then examined.
func (r *Replica) carryOut(rec *record) {
	// New siblings first, so that a version is never out of sight while it changes places.
	slices.SortStableFunc(rec.intents, func(a, b intent) int { return int(one(a.from.exists()) - one(b.from.exists())) })
	for i := range rec.intents {
		if in := &rec.intents[i]; !in.done {
			if err := r.swap(*in); err != nil {
				r.dropIntents(rec)
				r.block(rec, err)
				break
			}
			r.happened(rec, in)
		}
	}
	r.finishIntents(rec)
}

func (r *Replica) swap(in intent) error {
	switch {
	case !in.from.exists() && !r.folderSpelledSo(in.to.path):
		return fs.ErrExist
	case !in.from.exists():
		return r.Dir.Move(in.staged, in.to.path)
	case in.to.exists():
		return r.Dir.Exchange(in.staged, in.to.path)
	}
	if err := r.Dir.Move(in.from.path, in.staged); err != nil {
		return err
	}
	for folder := path.Dir(in.from.path); folder != "." && r.Dir.RemoveFolder(folder) == nil; {
		folder = path.Dir(folder)
	}
	return nil
}

// happened moves the baseline on. The new Stat is not trusted until the file has been read back.
func (r *Replica) happened(rec *record, in *intent) {
	in.done = true
	b := in.to
	if b.exists() {
		b.stat, _ = r.Dir.Stat(b.path)
	}
	r.setBaseline(rec, b, in.sibling)
	// The bytes were synced when they were staged, which leaves only the name.
	delete(r.touched, b.path)
	r.touched[path.Dir(b.path)] = true
	r.report(b.path)
	r.checkedOut(rec)
}

// checkedOut forgets what only mattered while the files were as before.
func (r *Replica) checkedOut(rec *record) {
	if rec.file.stat.Size > 0 {
		rec.lost, rec.wiped = time.Time{}, false
	}
	if rec.moot() && rec.file.rev != rec.tips[0].ID && !version(rec.heads()).has(rec.tips[0].ID) {
		rec.tips = nil
	}
	r.changed(rec)
}

// finishIntents deals with the displaced files, but for those that a program still has open for writing.
func (r *Replica) finishIntents(rec *record) {
	if len(rec.intents) == 0 {
		return
	}
	rec.intents = slices.DeleteFunc(slices.Clone(rec.intents), func(in intent) bool {
		if in.from.exists() && (r.Dir.BeingWritten(in.staged) || !r.keepDisplaced(rec, in)) {
			r.due[rec.name] = rec
			return false
		}
		return true
	})
	if len(rec.intents) == 0 {
		rec.intents = nil
	}
	r.changed(rec)
}

// keepDisplaced makes sure that nothing goes with a displaced file. If it is not its baseline, someone
// saved at the last moment: a note's text becomes a draft, and anything else goes back into view.
func (r *Replica) keepDisplaced(rec *record, in intent) bool {
	body, _, err := r.Dir.Read(in.staged, note.MaxSize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true
	case err == nil && note.Sum(body) == in.from.body:
		if _, ok := r.body(rec, in.from.body); !ok && !in.from.notice {
			r.putBody(rec, in.from.body, body)
		}
		if in.backUp {
			r.backUp(rec, in.from)
		}
	case err == nil && !in.sibling:
		// Rule: A save that check-out displaces becomes a draft.
		r.draft(rec, note.Revision{Path: in.from.path, Kind: note.Save, Parents: []note.ID{in.from.rev}}.WithBody(body), body)
	default:
		stray := r.freePath(rec, step{sibling: true})
		r.touched[stray] = true
		r.report(stray)
		defer r.noteStray(stray)
		return r.Dir.Move(in.staged, stray) == nil
	}
	r.litter = append(r.litter, in.staged)
	return true
}

// dropIntents gives up the changes that have not been made.
func (r *Replica) dropIntents(rec *record) {
	rec.intents = slices.DeleteFunc(rec.intents, func(in intent) bool {
		if !in.done {
			r.litter = append(r.litter, in.staged)
			r.changed(rec)
		}
		return !in.done
	})
	r.reindex(rec)
}
