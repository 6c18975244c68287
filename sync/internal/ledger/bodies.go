package ledger

import (
	"slices"

	"ohmem/cache"
	"ohmem/sync/internal/note"
)

// patchFrom is the size from which a text may be stored as a patch. Below it, 500 whole copies take 8 MB.
const patchFrom = 16 << 10

// A Space is an amount of stored text.
type Space struct {
	Count int
	Bytes int64
}

func (s *Space) Add(size int64) { s.Count, s.Bytes = s.Count+1, s.Bytes+size }

// bodies reads the texts of one note. Each is in the table Bodies or in Patches, and never in both. They
// are kept per note, so that erasing one note's text needs no count of who else uses it.
type bodies struct {
	note note.ID
	get  func(table cache.Table, key string) ([]byte, bool)
}

func (rec *Record) bodies() bodies { return bodies{rec.id, rec.ledger.batch.get} }

// text returns a text, unchecked.
func (b bodies) text(hash note.Hash) ([]byte, bool) {
	if body, ok := b.whole(hash); ok {
		return body, true
	}
	p, ok := b.patch(hash)
	if !ok {
		return nil, false
	}
	base, ok := b.whole(p.base)
	if !ok {
		return nil, false
	}
	return p.apply(base)
}

func (b bodies) whole(hash note.Hash) ([]byte, bool) {
	return b.get(cache.Bodies, keyOf(b.note, hash[:]))
}

func (b bodies) patch(hash note.Hash) (p patch, ok bool) {
	data, ok := b.get(cache.Patches, keyOf(b.note, hash[:]))
	return p, ok && decode(data, &p, codePatch) == nil
}

// patchAfter returns body as a patch on the same base as an earlier text, if that saves room.
func (b bodies) patchAfter(earlier note.Hash, body []byte) (patch, bool) {
	last, ok := b.patch(earlier)
	if !ok {
		last = patch{base: earlier}
	}
	base, ok := b.whole(last.base)
	if !ok || note.Sum(base) != last.base { // a damaged base may yet be repaired, and would then not fit
		return patch{}, false
	}
	return last.next(base, body)
}

// putBody stores a text, which is likely to resemble an earlier one.
func (rec *Record) putBody(hash note.Hash, body []byte, earlier note.Hash) {
	l, key := rec.ledger, rec.key(hash[:])
	if len(body) >= patchFrom {
		if _, mayBeBase := rec.bodies().whole(hash); !mayBeBase {
			if p, ok := rec.bodies().patchAfter(earlier, body); ok {
				l.put(cache.Patches, key, encode(&p, codePatch))
				return
			}
		}
		if _, ok := l.batch.get(cache.Patches, key); ok {
			l.put(cache.Patches, key, nil)
		}
	}
	l.put(cache.Bodies, key, append([]byte{}, body...))
}

// A storedBody is how one text lies in the cache.
type storedBody struct {
	table      cache.Table
	hash, base note.Hash
	size       int64
}

// storedBodies lists the patches, and then the whole texts.
func (rec *Record) storedBodies() (all []storedBody) {
	for _, table := range []cache.Table{cache.Patches, cache.Bodies} {
		rec.ledger.batch.each(table, rec.key(nil), func(key string, value []byte) {
			var p patch
			if table == cache.Patches {
				_ = decode(value, &p, codePatch) // reading its text shows the damage
			}
			all = append(all, storedBody{table, note.Hash([]byte(key[len(rec.id):])), p.base, int64(len(value))})
		})
	}
	return all
}

// Bodies lists the texts that the cache has of the note, sound or not.
func (rec *Record) Bodies() (hashes []note.Hash) {
	for _, b := range rec.storedBodies() {
		hashes = append(hashes, b.hash)
	}
	return hashes
}

// DropBodies removes all of a note's text from the cache but what is to be kept, and has the next Scrub erase
// its traces. No patch outlives its base, at whichever commit a crash stops this.
func (l *Ledger) DropBodies(rec *Record, keep func(note.Hash) bool, dryRun bool, freed *Space) error {
	var doomed []storedBody
	var orphans []note.Hash
	for _, b := range rec.storedBodies() {
		if !keep(b.hash) {
			doomed = append(doomed, b)
			freed.Add(b.size)
		} else if b.table == cache.Patches && !keep(b.base) {
			orphans = append(orphans, b.hash)
		}
	}
	if dryRun {
		return nil
	}
	if err := l.storeAfresh(rec, orphans); err != nil {
		return err
	}
	for _, b := range doomed {
		if err := l.makeRoom(); err != nil {
			return err
		}
		l.meta.Scrub = true
		l.put(b.table, rec.key(b.hash[:]), nil)
	}
	return nil
}

// storeAfresh stores each text after the one before, so that they no longer need their present bases.
func (l *Ledger) storeAfresh(rec *Record, hashes []note.Hash) error {
	if len(hashes) > 1 {
		order := map[note.Hash]int{}
		for age, rev := range rec.Log() {
			order[rev.Body] = age
		}
		slices.SortStableFunc(hashes, func(a, b note.Hash) int { return order[b] - order[a] })
	}
	var earlier note.Hash
	for _, hash := range hashes {
		if err := l.makeRoom(); err != nil {
			return err
		}
		if body, ok := rec.Body(hash); ok {
			rec.putBody(hash, body, earlier)
			earlier = hash
		}
	}
	return nil
}
