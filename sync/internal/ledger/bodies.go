package ledger

import (
	"ohmem/cache"
	"ohmem/sync/internal/note"
)

// A Space is an amount of stored text.
type Space struct {
	Count int
	Bytes int64
}

func (s *Space) Add(size int64) { s.Count, s.Bytes = s.Count+1, s.Bytes+size }

// EachBody visits the texts that the cache has of the note, unchecked.
func (rec *Record) EachBody(visit func(note.Hash, []byte)) {
	rec.ledger.batch.each(cache.Bodies, rec.key(nil), func(key string, body []byte) {
		visit(note.Hash([]byte(key[len(rec.id):])), body)
	})
}

// DropBodies removes all of a note's text from the cache but what is to be kept.
func (l *Ledger) DropBodies(rec *Record, keep map[note.Hash]bool, dryRun bool, freed *Space) error {
	var doomed []note.Hash
	rec.EachBody(func(hash note.Hash, body []byte) {
		if !keep[hash] {
			doomed = append(doomed, hash)
			freed.Add(int64(len(body)))
		}
	})
	if dryRun {
		return nil
	}
	for _, hash := range doomed {
		if err := l.Update(rec, func(e Editor) { e.DropBody(hash) }); err != nil {
			return err
		}
	}
	return nil
}
