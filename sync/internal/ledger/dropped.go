package ledger

import (
	"slices"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
)

const (
	droppedKey = "dropped/" // and a note's name
	droppedFor = 7 * 24 * time.Hour
	// mostDropped has room for every line of one note with its neighbours. Two programs that keep
	// overwriting each other would otherwise make a row that the cache cannot store.
	mostDropped = 6 * note.MaxSize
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

// SetDropped replaces a note's row. If there are too many lines, the oldest are left to the note's history.
func (e Editor) SetDropped(d Dropped) {
	rec, l := e.Record, e.Record.ledger
	switch key := droppedKey + string(rec.Name()); {
	case d.Listed(l.parts.Now()):
		d.Lines = newest(d.Lines)
		rec.dropped = d
		l.put(cache.Meta, key, encode(&d, codeDropped))
	case len(rec.dropped.Lines) > 0:
		rec.dropped = Dropped{}
		l.put(cache.Meta, key, nil)
	}
	l.dropped.put(rec, len(rec.dropped.Lines) > 0)
}

func newest(all []lines.Placed) []lines.Placed {
	const numbers = 8
	size := 0
	for i, p := range slices.Backward(all) {
		if size += len(p.Text) + len(p.After.Text) + len(p.Before.Text) + numbers; size > mostDropped {
			return all[i+1:]
		}
	}
	return all
}

// EraseDropped removes a note's row, and has the next Scrub erase the traces of any that it has had.
func (e Editor) EraseDropped() {
	e.SetDropped(Dropped{})
	e.Record.ledger.meta.Scrub = true
}

// reviewDropped takes off the list the lines that are back in the note's file. Once that has gone, the
// row goes too, or passes to the name that the note was moved to.
func (e Editor) reviewDropped() {
	switch d := e.Record.dropped; {
	case len(d.Lines) == 0:
	case e.File().Exists():
		e.keepMissing(d)
	case !e.File().Rev.IsZero():
		e.SetDropped(Dropped{})
		if to := e.MovedTo(e.Own()); to != nil {
			e.Also(e.Record.ledger.Record(to.Path())).addDropped(d)
		}
	}
}

// addDropped keeps the lines that are already listed under the name, which may be those of another version.
func (e Editor) addDropped(d Dropped) {
	if here := e.Record.dropped; here.Listed(e.Record.ledger.parts.Now()) {
		if d.Lines = slices.Concat(here.Lines, d.Lines); here.At.After(d.At) {
			d.Rev, d.At = here.Rev, here.At
		}
	}
	e.keepMissing(d)
}

func (e Editor) keepMissing(d Dropped) {
	body, _ := e.Body(e.File().Body)
	d.Lines = lines.Missing(d.Lines, body)
	if old := e.Record.dropped; d.Rev != old.Rev || len(d.Lines) != len(old.Lines) {
		e.SetDropped(d)
	}
}

// loadDropped also removes the rows whose week is over.
func (l *Ledger) loadDropped() {
	var over []string
	l.batch.each(cache.Meta, droppedKey, func(key string, value []byte) {
		var d Dropped
		switch rec := l.records[note.Name(key[len(droppedKey):])]; {
		case !l.batch.decoded(decode(value, &d, codeDropped)):
		case rec == nil || !d.Listed(l.parts.Now()):
			over = append(over, key)
		default:
			rec.dropped = d
			l.dropped.put(rec, true)
		}
	})
	for _, key := range over {
		l.put(cache.Meta, key, nil)
	}
}

func codeDropped(d *Dropped, c *codec) {
	c.fixed(d.Rev[:])
	c.time(&d.At)
	list(c, &d.Lines, func(p *lines.Placed, c *codec) {
		text(c, &p.Text)
		number(c, &p.Copies)
		for _, a := range []*lines.Anchor{&p.After, &p.Before} {
			text(c, &a.Text)
			number(c, &a.Nth)
			number(c, &a.Blanks)
		}
	})
}
