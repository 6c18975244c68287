package replica

import (
	"maps"
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// A wipe is wipeSize notes deleted or emptied within wipeWindow, or all of wipeAll or more.
const (
	wipeSize   = 10
	wipeAll    = 3
	wipeWindow = time.Hour
)

// noteLoss watches for a wipe, after a revision has replaced what a file was. The verdict is stored:
// neither time passing nor a new note may release a wipe.
func (r *Replica) noteLoss(rec *record, was baseline, rev note.Revision) {
	lost := rev.Move == "" && rev.Size == 0 && was.exists() && !was.notice && (was.stat.Size > 0 || rev.Deleted())
	if !lost || rec.wiped {
		return
	}
	victims := set{}
	if rev.Deleted() {
		r.movedHere(rec, was.rev, victims)
		maps.DeleteFunc(victims, func(name note.Name, _ *record) bool { return r.pending[name] == nil })
	}
	// A scratch note that came and went unpublished is no loss to anyone.
	if victims.put(rec, !rec.moot() || r.meta.Count == 0); len(victims) == 0 {
		return
	}
	now := r.Now()
	for _, victim := range victims.sorted() {
		if victim.lost = now; !rec.file.exists() { // it went a grace before it was captured
			victim.lost = now.Add(-settle.Grace)
		}
		r.changed(victim)
	}
	for _, other := range r.losses.sorted() {
		if now.Sub(other.lost) > wipeWindow {
			delete(r.losses, other.name)
		}
	}
	ongoing := len(r.wipe) > 0 && now.Sub(r.lastWiped) <= wipeWindow
	if n := len(r.losses); ongoing || n >= wipeSize || n >= wipeAll && r.textsBesides(rec) == 0 {
		r.holdLosses()
	}
}

// movedHere adds to names the notes whose moves led to a revision and are yet to be published. If its
// text goes, other machines will see those moves as deletions.
func (r *Replica) movedHere(rec *record, last note.ID, names set) {
	r.walk(rec, []note.ID{last}, func(rev Revision) bool {
		from := r.records[note.NameOf(rev.Move)]
		if rev.Draft() && rev.HasBody() && from != nil && !from.file.exists() && names[from.name] == nil {
			names[from.name] = from
			r.movedHere(from, from.file.rev, names)
		}
		return rev.Draft()
	})
}

func (r *Replica) textsBesides(rec *record) int32 { return r.total.texts - rec.tallied.texts }

func (r *Replica) holdLosses() {
	for _, rec := range r.losses.sorted() {
		if len(rec.tips) > 0 {
			rec.wiped = true
			r.changed(rec)
		}
	}
}

// LossesWait returns for how much longer deleted and emptied notes are kept out of a push.
func (r *Replica) LossesWait() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lossesWait()
}

// lossesWait keeps a push from taking the start of a wipe before the rest has been counted: losses go
// out only when a grace has passed without another.
func (r *Replica) lossesWait() (wait time.Duration) {
	now, unsent := r.Now(), false
	for _, rec := range r.losses {
		if r.pending[rec.name] != nil {
			unsent, wait = true, max(wait, settle.Grace-now.Sub(rec.lost).Abs())
		}
	}
	if !unsent {
		return 0
	}
	for path, due := range r.settler.Missing() {
		if rec, b := r.baselineAt(path); rec != nil && b == &rec.file && len(rec.published) > 0 {
			wait = max(wait, due.Sub(now), shortPause) // until the next tick, if it is overdue
		}
	}
	return wait
}

// isLoss reports whether publishing a tip would pass on a recent loss, or the move that came before one.
func (r *Replica) isLoss(rec *record, t tip) bool {
	to := r.movedTo(t.Revision)
	return r.losses[rec.name] != nil || to != nil && r.losses[to.name] != nil
}

// ConfirmDeletes releases a held wipe, and returns its notes.
func (r *Replica) ConfirmDeletes() (released []string, err error) {
	err = r.update(func() error {
		wipe := r.wipe.sorted()
		for _, rec := range wipe {
			released = append(released, rec.path())
		}
		return r.release(append(wipe, r.losses.sorted()...))
	})
	return released, err
}

// release lets notes be published, and no longer count towards a wipe.
func (r *Replica) release(lost []*record) error {
	defer signal(r.saved)
	for _, rec := range lost {
		if err := r.room(); err != nil {
			return err
		}
		rec.lost, rec.wiped = time.Time{}, false
		r.headsChanged(rec)
	}
	return nil
}
