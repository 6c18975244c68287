package ledger

import (
	"encoding/binary"
	"fmt"
	"sync"

	"ohmem/cache"
	"ohmem/sync/internal/note"
)

// Many revisions have one byline, so each is stored once, under a number that follows from it. A revision keeps
// that number above its flags. The first release ignores those bits, and so can still open the cache.

const (
	bylineKey   = "byline/" // and its number
	bylineShift = 8
)

// bylines finds them by number. Unlike the rest of a ledger, it may be read while other calls are made.
type bylines struct {
	ledger *Ledger
	known  sync.Map // by number, those that are stored or in the batch
}

// with returns code for a value that has revisions in it.
func with[T any](b *bylines, code func(*T, *codec)) func(*T, *codec) {
	return func(value *T, c *codec) {
		c.bylines = b
		code(value, c)
	}
}

// number stores a byline, unless it is empty or known.
func (b *bylines) number(byline note.Byline) uint64 {
	if byline == (note.Byline{}) {
		return 0
	}
	data := encode(&byline, codeByline)
	sum := note.Sum(data)
	n := binary.BigEndian.Uint64(sum[:]) >> bylineShift
	if _, known := b.known.LoadOrStore(n, byline); !known {
		b.ledger.put(cache.Meta, keyOfByline(n), data)
	}
	return n
}

// find returns an empty byline for one that cannot be read, since nothing else depends on it.
func (b *bylines) find(n uint64) (byline note.Byline) {
	if n == 0 || b == nil {
		return byline
	}
	if known, ok := b.known.Load(n); ok {
		return known.(note.Byline)
	}
	if data, err := b.ledger.parts.Cache.Get(cache.Meta, keyOfByline(n)); err != nil || decode(data, &byline, codeByline) != nil {
		return note.Byline{}
	}
	b.known.Store(n, byline)
	return byline
}

func keyOfByline(n uint64) string { return fmt.Sprintf("%s%014x", bylineKey, n) }

func codeByline(b *note.Byline, c *codec) {
	text(c, &b.Author)
	text(c, &b.Agent)
	text(c, &b.Session)
	text(c, &b.Branch)
	text(c, &b.SharedWith)
	c.flags(&b.Shared)
}

// recoverBylines follows any use of the cache by the first release, which keeps bylines only in the entries.
// What a full disk refuses is tried again at the next start.
func (l *Ledger) recoverBylines() {
	if l.meta.Bylines {
		return
	}
	var credited []note.Revision
	l.EachEntry(func(entry Entry) {
		if entry.Byline != (note.Byline{}) {
			credited = append(credited, entry.Revision)
		}
	})
	for _, rev := range credited {
		if l.Update(l.Record(rev.Path), func(e Editor) { e.SetByline(rev.ID, rev.Byline) }) != nil {
			return
		}
	}
	l.meta.Bylines = true
	if l.meta.Order > 0 {
		l.dirty()
	}
}
