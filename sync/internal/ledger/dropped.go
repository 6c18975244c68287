package ledger

import (
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
)

const (
	droppedKey = "dropped/" // and a note's name
	droppedFor = 7 * 24 * time.Hour
)

// Dropped are the lines of other writers that saves made here have left out of a note. They are stored
// apart from its record, where a version that knows nothing of them passes them by.
type Dropped struct {
	Rev   note.ID // the last such save
	At    time.Time
	Lines []lines.Placed
}

// Listed reports whether there is anything to tell the user.
func (d Dropped) Listed(now time.Time) bool { return len(d.Lines) > 0 && now.Sub(d.At) < droppedFor }

func (rec *Record) Dropped() Dropped { return rec.dropped }

// Dropped are the notes that have had lines dropped, however long ago.
func (x *index) Dropped() Set { return Set{x.dropped} }

func (e Editor) SetDropped(d Dropped) {
	rec, l := e.Record, e.Record.ledger
	switch key := droppedKey + string(rec.Name()); {
	case d.Listed(l.parts.Now()):
		rec.dropped = d
		l.put(cache.Meta, key, encode(&d, codeDropped))
	case len(rec.dropped.Lines) > 0:
		rec.dropped = Dropped{}
		l.put(cache.Meta, key, nil)
	}
	l.dropped.put(rec, len(rec.dropped.Lines) > 0)
}

// reviewDropped takes off the list the lines that are back in the note's file, and all once that has gone.
func (e Editor) reviewDropped() {
	d := e.Record.dropped
	if len(d.Lines) == 0 {
		return
	}
	body, _ := e.Body(e.File().Body)
	if d.Lines = lines.Missing(d.Lines, body); !e.File().Exists() && !e.File().Rev.IsZero() {
		d = Dropped{}
	}
	e.SetDropped(d)
}

func (l *Ledger) loadDropped() {
	l.batch.each(cache.Meta, droppedKey, func(key string, value []byte) {
		if rec := l.records[note.Name(key[len(droppedKey):])]; rec != nil && l.batch.decoded(decode(value, &rec.dropped, codeDropped)) {
			l.dropped.put(rec, true)
		}
	})
}

func codeDropped(d *Dropped, c *codec) {
	c.fixed(d.Rev[:])
	c.time(&d.At)
	list(c, &d.Lines, func(p *lines.Placed, c *codec) {
		text(c, &p.Text)
		number(c, &p.Blanks)
		number(c, &p.Copies)
		for _, a := range []*lines.Anchor{&p.After, &p.Before} {
			text(c, &a.Text)
			number(c, &a.Nth)
		}
	})
}
