package replica

import (
	"encoding/binary"
	"errors"
	"time"

	"ohmem/sync/internal/note"
)

// A codec reads or writes one value of the cache. Each type lists its fields once, for both
// directions. JSON would be simpler, but every command starts by reading every record.
type codec struct {
	data    []byte
	reading bool
	err     error
}

type coded interface{ code(*codec) }

var errMalformed = errors.New("a record is malformed")

func encode(value coded) []byte {
	c := codec{data: make([]byte, 0, 384)}
	value.code(&c)
	return c.data
}

func decode(data []byte, value coded) error {
	c := codec{data: data, reading: true}
	if value.code(&c); len(c.data) > 0 {
		return errMalformed
	}
	return c.err
}

func (r *Revision) code(c *codec) {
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
	c.flags(&r.Dropped, &r.Local, &r.superseded, &r.adopted)
}

func (t *tip) code(c *codec) {
	t.Revision.code(c)
	list(c, &t.bases, codeID)
	c.flags(&t.undone)
	text(c, &t.hold)
	text(c, &t.detail)
}

func (b *baseline) code(c *codec) {
	text(c, &b.path)
	c.fixed(b.rev[:])
	c.fixed(b.body[:])
	c.fixed(b.stale[:])
	number(c, &b.stat.Size)
	number(c, &b.stat.Inode)
	number(c, &b.stat.Mtime)
	number(c, &b.stat.Ctime)
	number(c, &b.stat.Mode)
	c.flags(&b.stat.Linked, &b.sure, &b.notice, &b.edited)
}

func (in *intent) code(c *codec) {
	in.from.code(c)
	in.to.code(c)
	text(c, &in.staged)
	c.flags(&in.sibling, &in.backUp, &in.done)
}

func (rec *record) code(c *codec) {
	text(c, &rec.name)
	list(c, &rec.published, (*Revision).code)
	list(c, &rec.tips, (*tip).code)
	rec.file.code(c)
	list(c, &rec.siblings, (*baseline).code)
	list(c, &rec.intents, (*intent).code)
	c.time(&rec.lost)
	c.fixed(rec.allowed[:])
	number(c, &rec.purge.order)
	list(c, &rec.purge.kept, codeID)
	c.flags(&rec.wiped, &rec.purge.pending)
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
		*s, c.data = T(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *s...)
	}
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

func (c *codec) flags(flags ...*bool) {
	var bits uint64
	for i, flag := range flags {
		bits |= uint64(one(*flag)) << i
	}
	if number(c, &bits); c.reading {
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
