package replica

import (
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
	// A scratch note that came and went unpublished is no loss to anyone.
	if !lost || rec.wiped || rec.moot() && r.meta.Count > 0 && !r.movedHere(rec) {
		return
	}
	now := r.Now()
	rec.lost = now
	if !rec.file.exists() { // so it went a grace ago; a command's deletion comes here before its check-out
		rec.lost = now.Add(-settle.Grace)
	}
	r.changed(rec)
	for _, other := range r.losses.sorted() {
		if now.Sub(other.lost) > wipeWindow {
			delete(r.losses, other.name)
		}
	}
	ongoing := len(r.wipe) > 0 && now.Sub(r.lastWiped) <= wipeWindow
	if n := len(r.losses); ongoing || n >= wipeSize || n >= wipeAll && r.textsBesides(rec) == 0 {
		// Rule: The loss of all of three or more notes is a wipe.
		r.holdLosses()
	}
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

// lossesWait keeps a push from taking the start of a wipe before the rest has been counted. Losses wait
// for a grace after the last of them, and then for the notes that went missing meanwhile.
func (r *Replica) lossesWait() time.Duration {
	now, since := r.Now(), wipeWindow
	for _, rec := range r.losses {
		since = min(since, now.Sub(rec.lost).Abs())
	}
	wait := max(0, settle.Grace-since)
	for path, went := range r.settler.Missing() {
		if age := now.Sub(went); since-age < settle.Grace && r.othersHave(path) {
			wait = max(wait, settle.Grace-age, shortPause) // until the next tick, if its grace is over
		}
	}
	return wait
}

// othersHave reports whether a file is a note that other machines have, under this name or an earlier one.
func (r *Replica) othersHave(path string) bool {
	rec, b := r.baselineAt(path)
	return rec != nil && b == &rec.file && (len(rec.published) > 0 || r.movedHere(rec))
}

// ConfirmDeletes releases a held wipe, and returns its notes.
func (r *Replica) ConfirmDeletes() (released []string, err error) {
	err = r.update(func() error {
		for _, rec := range append(r.wipe.sorted(), r.losses.sorted()...) {
			if err := r.room(); err != nil {
				return err
			}
			if rec.wiped {
				released = append(released, rec.path())
			}
			rec.lost, rec.wiped = time.Time{}, false
			r.headsChanged(rec)
		}
		signal(r.saved)
		return nil
	})
	return released, err
}
