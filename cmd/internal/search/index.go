// Package search ranks notes for a query: by BM25 over stems, with more weight for a note's path, title
// and description, plus the score of its best line. Its index is only in memory, and catches up with the
// notes before each search. It sees their text with credentials masked, so no query can spell one out.
package search

import (
	"context"
	"errors"
	"io/fs"
	gosync "sync"

	"ohmem/sync"
)

const (
	// step is how many notes are taken in before other callers get a turn.
	step = 200
	// spareWords is how many words of replaced text an index keeps, beyond as many as it has of present text.
	spareWords = 1 << 20
)

// A Source is a vault, or its plain files. Its methods are those of [sync.Vault].
type Source interface {
	Follow() func() map[string]sync.RevisionID
	Text(sync.Revision) ([]byte, error)
	TooLarge() []string
}

// An Index is of one Source, which every call must be given. The zero value is empty, and it is safe for
// concurrent use.
type Index struct {
	mu      gosync.Mutex
	changes func() map[string]sync.RevisionID
	lacking map[string]sync.RevisionID // the notes that are yet to be read
	contents
}

// Update takes in the notes that have changed. What it has done when ctx ends is kept.
func (x *Index) Update(ctx context.Context, source Source) error {
	for left := x.behind(source); left > 0; left -= step {
		if err := errors.Join(ctx.Err(), x.takeInSome(source)); err != nil {
			return err
		}
	}
	return nil
}

// behind drops what has changed, and counts the notes that the index lacks.
func (x *Index) behind(source Source) int {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.changes == nil {
		x.changes, x.lacking, x.contents = source.Follow(), map[string]sync.RevisionID{}, newContents()
	}
	for path, id := range x.changes() {
		x.drop(path)
		if x.lacking[path] = id; id == "" {
			delete(x.lacking, path)
		}
	}
	if x.replaced > x.length.words+spareWords {
		for path, n := range x.numbers {
			x.lacking[path] = x.notes[n].id
		}
		x.contents = newContents()
	}
	return len(x.lacking)
}

// takeInSome passes over a note that has just gone.
func (x *Index) takeInSome(source Source) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	left := step
	for path, id := range x.lacking {
		e := &entry{path: path, id: id}
		switch text, err := e.text(source); {
		case err == nil:
			x.add(e, text)
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
		delete(x.lacking, path)
		if left--; left == 0 {
			return nil
		}
	}
	x.lacking = map[string]sync.RevisionID{} // a map keeps the room that it once needed
	return nil
}
