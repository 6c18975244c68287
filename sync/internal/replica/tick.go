package replica

import (
	"maps"
	"slices"
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

const (
	shortPause  = 20 * time.Millisecond
	recheckTime = time.Second
	relinkTime  = 15 * time.Second
	longPause   = time.Hour
)

// Tick does what time has made due: it captures the saves that have settled, checks out what they
// affect, and commits. It returns how long the next call can wait, unless Wake signals.
func (r *Replica) Tick() (pause time.Duration, err error) {
	_ = r.locked(r.retry) // the flush below reports it
	_ = r.locked(func() error { r.captureDue(); return nil })
	err = r.checkOutDue()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && r.Now().Sub(r.since).Abs() >= commitWithin {
		if err = r.flush(); err == nil {
			err = r.scrub()
		}
	}
	pause = r.pause()
	r.resting = pause != shortPause
	return pause, err
}

// Settle is a Tick that leaves nothing uncommitted. It returns until when a command should wait, and
// call it again, in order to see every save that has finished; or the zero time.
func (r *Replica) Settle() (until time.Time, err error) {
	err = r.update(func() error {
		r.rechecked = time.Time{}
		r.captureDue()
		until = r.settler.Awaited()
		return nil
	})
	return until, err
}

// Unsettled reports whether more of the same burst of changes is probably on its way.
func (r *Replica) Unsettled() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.settler.Awaited().After(r.Now()) || r.lossesWait() > 0
}

// Unsure reports whether some Stat was too fresh to trust, so that the next scan would read the file.
func (r *Replica) Unsure() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.unsure) > 0
}

func (r *Replica) captureDue() {
	now := r.Now()
	r.captureAll(r.settler.Due(now))
	if now.Sub(r.rechecked).Abs() >= recheckTime {
		r.rechecked = now
		r.recheck()
	}
	if r.listener != nil && now.Sub(r.relinked).Abs() >= relinkTime {
		r.relinked = now
		r.relink()
	}
	if r.settler.Idle() && len(r.arrivals) > 0 && r.scans > 0 { // those recalled after a crash wait for the first scan
		clear(r.arrivals)
	}
}

// recheck looks again at files that were too fresh to trust, being written, or could not be captured.
func (r *Replica) recheck() {
	again := slices.Sorted(maps.Keys(r.unsure))
	clear(r.unsure)
	for _, file := range again {
		if !r.settler.Unsettled(file) {
			r.notice(file)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(r.unread)) {
		delete(r.unread, file)
		if r.noticeFolder(file); note.IsNote(file) {
			r.captureAll([]settle.Save{{Path: file, Replaces: true, Unseen: true}})
		}
	}
}

// relink looks at notes that can be written through a name outside the directory, which raises no event.
func (r *Replica) relink() {
	for _, rec := range r.linked.sorted() {
		if stat, err := r.Dir.Stat(rec.file.path); err == nil && stat != rec.file.stat {
			r.sighted(rec.file.path, stat)
			r.report(rec.file.path)
		}
	}
}

func (r *Replica) pause() time.Duration {
	switch {
	case r.broken != nil:
		return longPause
	case !r.settler.Idle(), r.failure == nil && (len(r.due) > 0 || !r.since.IsZero() || len(r.news) > 0):
		return shortPause
	case r.failure != nil, len(r.unsure) > 0, len(r.unread) > 0, r.meta.Scrub:
		return recheckTime
	case len(r.linked) > 0:
		return relinkTime
	}
	return longPause
}
