package replica

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

const (
	// A batch shares two commits, and is as long as file operations ever wait for check-out.
	batchSize  = 128
	retryWrite = 5 * time.Second
)

// An obstacle is why a note could not be checked out.
type obstacle struct {
	Held
	at time.Time
}

// CheckOut makes the files what the heads call for, as far as the bodies are here. With retry it does
// not wait before trying again what could not be written.
func (r *Replica) CheckOut(retry bool) error {
	return r.update(func() error {
		for name, rec := range r.behind {
			if retry || rec.blocked == nil || r.Now().Sub(rec.blocked.at).Abs() >= retryWrite {
				r.due[name] = rec
			}
		}
		for name, rec := range r.conflicts {
			if r.autoMerge && !rec.declined {
				r.due[name] = rec
			}
		}
		return nil
	})
}

// checkOutDue is the one writer of notes. It goes round again if it found a save of the last moment,
// which a merge may have carried to another note.
func (r *Replica) checkOutDue() error {
	again, err := r.checkOutOnce()
	if again && err == nil {
		_, err = r.checkOutOnce()
	}
	return err
}

// checkOutOnce has removals go first: they may free a name that another needs.
func (r *Replica) checkOutOnce() (drafted bool, err error) {
	var removals, others []*record
	err = r.locked(func() error {
		for _, rec := range r.due.sorted() {
			if err := r.mergeUnasked(rec); err != nil {
				return err
			}
		}
		for _, rec := range r.due.sorted() {
			switch {
			case r.behind[rec.name] == nil:
				rec.blocked = nil
				delete(r.due, rec.name)
			case slices.ContainsFunc(rec.heads(), Revision.Deleted):
				removals = append(removals, rec)
			default:
				others = append(others, rec)
			}
		}
		return nil
	})
	for _, group := range [][]*record{removals, others} {
		for batch := range slices.Chunk(group, batchSize) {
			if err == nil {
				err = r.locked(func() error {
					before := r.meta.Order
					err := r.checkOut(batch)
					drafted = drafted || r.meta.Order != before
					return err
				})
				r.announce()
			}
		}
	}
	r.announce()
	return drafted, err
}

func (r *Replica) checkOut(batch []*record) error {
	for _, rec := range batch {
		if err := r.room(); err != nil {
			return r.abandon(batch, err)
		}
		r.prepare(rec)
	}
	// The intents, and the text that they displace, are durable before any file is touched.
	if err := r.flush(); err != nil {
		return r.abandon(batch, err)
	}
	for _, rec := range batch {
		if err := r.room(); err != nil {
			return r.abandon(batch, err)
		}
		r.carryOut(rec)
		if err := r.eraseForgotten(rec); err != nil {
			return r.abandon(batch, err)
		}
	}
	if err := r.flush(); err != nil {
		return err
	}
	return r.scrub()
}

// prepare captures a note, plans its files and stages them. A note that someone is writing stays due.
func (r *Replica) prepare(rec *record) {
	if r.finishIntents(rec); len(rec.intents) > 0 {
		return
	}
	r.captureAll(r.settler.Hasten(rec.path()))
	if err := r.capture(rec, settle.Save{Path: rec.path(), Replaces: true, Unseen: true}); err != nil {
		if !errors.Is(err, errBusy) {
			delete(r.due, rec.name)
		}
		return
	}
	if r.mergeUnasked(rec) != nil {
		return
	}
	versions := rec.versions()
	steps := plan(versions, rec.file, rec.siblings, r.descent(rec))
	for r.adoptSibling(rec, steps) {
		steps = plan(versions, rec.file, rec.siblings, r.descent(rec))
	}
	if slices.ContainsFunc(steps, func(s step) bool { return s.writes() && r.inUse(s.from) }) {
		return
	}
	delete(r.due, rec.name)
	rec.blocked = nil
	if err := r.stage(rec, r.feasible(rec, steps), versions); err != nil {
		r.dropIntents(rec)
		r.block(rec, err)
	}
}

// feasible leaves out the steps whose text is not here, so that a version made here never waits for the
// network to be shown. Until all is here no sibling goes, as its lines may be in what is missing.
func (r *Replica) feasible(rec *record, steps []step) []step {
	ready := slices.DeleteFunc(slices.Clone(steps), func(s step) bool {
		_, err := r.text(rec, s.to)
		if err != nil {
			r.block(rec, err)
		}
		return err != nil
	})
	if len(ready) == len(steps) {
		return steps
	}
	if !slices.ContainsFunc(ready, func(s step) bool { return !s.sibling }) {
		ready = append(ready, r.meanwhile(rec)...)
	}
	return slices.DeleteFunc(ready, func(s step) bool { return s.sibling && s.from.exists() && !r.descent(rec)(s.to, s.from.rev) })
}

// meanwhile returns the step, if one is needed, that has a note's file show this machine's last word on
// it while a newer text is awaited. A command may have undone what it holds, or a crash emptied it.
func (r *Replica) meanwhile(rec *record) []step {
	last, known := r.revision(rec, rec.file.rev)
	if rec.moot() {
		last, known = rec.tips[0].Revision, true
	}
	if _, here := r.body(rec, last.Body); !known || !here || last.Body == rec.file.body {
		return nil
	}
	return []step{{from: rec.file, to: last}}
}

// writes reports whether a step changes a file, and not only what its baseline calls it. A sibling that
// the user has edited is left to them.
func (s step) writes() bool { return !s.from.edited && s.baseline().body != s.from.body }

func (r *Replica) inUse(b baseline) bool {
	if !b.exists() {
		return false
	}
	return r.settler.InUse(b.path) || r.Dir.BeingWritten(b.path)
}

// stage turns steps into intents.
func (r *Replica) stage(rec *record, steps []step, versions []version) error {
	settled := len(versions) <= len(rec.siblings)
	for _, s := range steps {
		if !s.writes() {
			r.relabel(rec, s)
			continue
		}
		in := intent{from: s.from, to: s.baseline(), staged: note.Staged(r.NewID()), sibling: s.sibling}
		survives := slices.ContainsFunc(versions, func(v version) bool { return v.body() == s.from.body })
		in.backUp = !survives && (settled || !in.to.exists())
		if !s.from.exists() {
			in.to.path = r.freePath(rec, s)
			delete(rec.lastRead, in.to.path)
		}
		rec.intents = append(rec.intents, in)
		r.changed(rec)
		if in.to.exists() {
			if err := r.create(rec, in, s.to); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Replica) create(rec *record, in intent, of Revision) error {
	body, err := r.text(rec, of)
	if err != nil {
		return err
	}
	if r.touched[in.staged] = true; in.to.notice {
		body = notice(of)
	}
	return r.Dir.Create(in.staged, body, in.from.stat)
}

func (r *Replica) relabel(rec *record, s step) {
	b := s.from
	b.rev, b.path = s.to.ID, cmp.Or(b.path, s.to.Path)
	r.setBaseline(rec, b, s.sibling)
	if b.rev.IsZero() {
		r.noteStray(b.path)
	}
	r.checkedOut(rec)
}

// freePath names a file that does not exist yet. A sibling never takes a name that anything has.
func (r *Replica) freePath(rec *record, s step) string {
	if !s.sibling {
		return s.to.Path
	}
	for n := 1; ; n++ {
		name := note.Sibling(rec.path(), n)
		_, err := r.Dir.Stat(name)
		planned := slices.ContainsFunc(rec.intents, func(in intent) bool { return in.to.path == name })
		if err != nil && !planned && r.owners[name] == nil && !r.settler.Unsettled(name) {
			return name
		}
	}
}

func (r *Replica) block(rec *record, err error) {
	var missing Missing
	switch {
	case errors.As(err, &missing):
		// Unless the store lacks it too, the body is simply yet to be fetched.
		if absent, ok := r.unavailable[missing[0].ID]; ok {
			rec.blocked = &obstacle{held(rec.path(), MissingBody, absent.cause), r.Now()}
		}
	case errors.Is(err, fs.ErrExist):
		rec.blocked = &obstacle{held(rec.path(), Unwritable, "something else has its name here"), r.Now()}
	case !errors.Is(err, disk.ErrGone):
		rec.blocked = &obstacle{held(rec.path(), Unwritable, err.Error()), r.Now()}
	}
}

// abandon drops the intents of a batch that will not be carried out.
func (r *Replica) abandon(batch []*record, cause error) error {
	for _, rec := range batch {
		r.dropIntents(rec)
		r.due[rec.name] = rec
	}
	return cause
}
