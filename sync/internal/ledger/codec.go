package ledger

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// A codec reads or writes one value of the cache. Each type lists its fields once, for both
// directions. JSON would be simpler, but every command starts by reading every record.
type codec struct {
	data    []byte
	reading bool
	err     error
	bylines *bylines
	recent  *recent // or nil
}

var errMalformed = errors.New("a record is malformed")

func encode[T any](value *T, code func(*T, *codec)) []byte {
	c := codec{data: make([]byte, 0, 384)}
	code(value, &c)
	return c.data
}

func decode[T any](data []byte, value *T, code func(*T, *codec)) error {
	c := codec{data: data, reading: true}
	code(value, &c)
	if len(c.data) > 0 {
		return errMalformed
	}
	return c.err
}

func codeRevision(r *history.Revision, c *codec) {
	c.fixed(r.ID[:])
	text(c, &r.Path)
	list(c, &r.Parents, codeID)
	list(c, &r.Supersedes, codeID)
	c.fixed(r.Body[:])
	number(c, &r.Size)
	text(c, &r.Move)
	text(c, &r.Kind)
	text(c, &r.Machine)
	text(c, &r.Program)
	c.time(&r.Time)
	number(c, &r.Order)
	number(c, &r.Seq)
	var byline uint64
	if !c.reading {
		byline = c.bylines.number(r.Byline)
	}
	if c.flagsBelow(&byline, &r.Dropped, &r.Local, &r.Superseded, &r.Adopted); c.reading {
		r.Byline = c.bylines.find(byline)
	}
}

func codeTip(t *history.Tip, c *codec) {
	codeRevision(&t.Revision, c)
	list(c, &t.Bases, codeID)
	c.flags(&t.Undone)
	text(c, &t.Hold.Reason)
	text(c, &t.Hold.Detail)
}

func codeBaseline(b *history.Baseline, c *codec) {
	text(c, &b.Path)
	c.fixed(b.Rev[:])
	c.fixed(b.Body[:])
	c.fixed(b.Stale[:])
	number(c, &b.Stat.Size)
	number(c, &b.Stat.Inode)
	number(c, &b.Stat.Mtime)
	number(c, &b.Stat.Ctime)
	number(c, &b.Stat.Mode)
	c.flags(&b.Stat.Linked, &b.Sure, &b.Notice, &b.Edited)
}

func codeIntent(in *Intent, c *codec) {
	codeBaseline(&in.From, c)
	codeBaseline(&in.To, c)
	text(c, &in.Staged)
	c.flags(&in.Sibling, &in.BackUp, &in.Done)
}

// stored is what the cache has of a Record.
type stored struct {
	history.State
	intents []Intent
	loss    hold.Loss
}

func codeRecord(rec *stored, c *codec) {
	text(c, &rec.Name)
	list(c, &rec.Published, codeRevision)
	list(c, &rec.Tips, codeTip)
	codeBaseline(&rec.File, c)
	list(c, &rec.Siblings, codeBaseline)
	list(c, &rec.intents, codeIntent)
	c.time(&rec.loss.At)
	c.fixed(rec.Allowed[:])
	number(c, &rec.Purge.Order)
	list(c, &rec.Purge.Kept, codeID)
	c.flags(&rec.loss.Held, &rec.Purge.Pending)
}

func codeID(id *note.ID, c *codec) { c.fixed(id[:]) }

func number[T ~int | ~int64 | ~uint32 | ~uint64](c *codec, n *T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.data, c.err, value, size = nil, errMalformed, 0, 0
	}
	*n, c.data = T(value), c.data[size:]
}

// length codes a count of things that take at least a byte each.
func (c *codec) length(n int) int {
	if number(c, &n); c.reading && (n < 0 || n > len(c.data)) {
		c.data, c.err, n = nil, errMalformed, 0
	}
	return n
}

func text[T ~string](c *codec, s *T) {
	if n := c.length(len(*s)); c.reading {
		*s, c.data = T(c.recent.string(c.data[:n])), c.data[n:]
	} else {
		c.data = append(c.data, *s...)
	}
}

// recent lets equal strings share their memory. A record has its path four times, and nearly all have the same machine.
type recent [64]string

var recentSeed = maphash.MakeSeed()

func (r *recent) string(data []byte) string {
	if r == nil || len(data) == 0 {
		return string(data)
	}
	known := &r[maphash.Bytes(recentSeed, data)%uint64(len(r))]
	if *known != string(data) {
		*known = string(data)
	}
	return *known
}

func list[T any](c *codec, items *[]T, code func(*T, *codec)) {
	if n := c.length(len(*items)); c.reading && n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		code(&(*items)[i], c)
	}
}

func (c *codec) fixed(b []byte) {
	switch {
	case !c.reading:
		c.data = append(c.data, b...)
	case len(c.data) < len(b):
		c.data, c.err = nil, errMalformed
	default:
		c.data = c.data[copy(b, c.data):]
	}
}

func (c *codec) flags(flags ...*bool) { c.flagsBelow(new(uint64), flags...) }

// flagsBelow codes some flags and a byline's number as one number.
func (c *codec) flagsBelow(byline *uint64, flags ...*bool) {
	bits := *byline << bylineShift
	for i, flag := range flags {
		bits |= uint64(one(*flag)) << i
	}
	if number(c, &bits); c.reading {
		*byline = bits >> bylineShift
		for i, flag := range flags {
			*flag = bits>>i&1 == 1
		}
	}
}

func (c *codec) time(t *time.Time) {
	var millis int64
	if !t.IsZero() {
		millis = t.UnixMilli()
	}
	if number(c, &millis); c.reading && millis != 0 {
		*t = time.UnixMilli(millis).UTC()
	}
}
