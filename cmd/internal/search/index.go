// Package search ranks notes for a query: by BM25 over stems, with more weight for a note's path, title
// and description, plus the score of its best line. Its index is only in memory, and catches up with the
// notes before each search. It sees their text with credentials masked, so no query can spell one out.
package search

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	gosync "sync"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/sync"
)

const (
	// step is how many notes are taken in before other callers get a turn.
	step = 200
	// spareWords is how many words of replaced text an index keeps, beyond as many as it has of present text.
	spareWords = 1 << 20
)

// A Source is a vault, or its plain files.
type Source interface {
	Current() map[string]sync.RevisionID
	Text(sync.Revision) ([]byte, error)
}

// An Index follows one Source. The zero value is empty, and it is safe for concurrent use.
type Index struct {
	mu gosync.Mutex
	contents
}

type contents struct {
	vocabulary
	notes    []*entry          // by number; nil once it is replaced or gone
	numbers  map[string]number // of the present entries, by path
	length   size              // of those together
	replaced int               // words of the others, whose postings stay until the index is rebuilt
}

type entry struct {
	path string
	id   sync.RevisionID
	size size
}

type size struct{ words, lines int }

func (e entry) text(source Source) (string, error) {
	body, err := source.Text(sync.Revision{Path: e.path, ID: e.id})
	return note.Masked(body), err
}

// Update takes in the notes that have changed. What it has done when ctx ends is kept.
func (x *Index) Update(ctx context.Context, source Source) error {
	return x.takeIn(ctx, source, x.behind(source))
}

// behind drops the notes that have gone, and lists those that the index lacks.
func (x *Index) behind(source Source) (lacking []entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.numbers == nil || x.replaced > x.length.words+spareWords {
		x.contents = contents{vocabulary: newVocabulary(), numbers: map[string]number{}}
	}
	current := source.Current()
	for path, n := range x.numbers {
		if id, ok := current[path]; ok && id == x.notes[n].id {
			delete(current, path)
		} else {
			x.drop(path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(current)) {
		lacking = append(lacking, entry{path: path, id: current[path]})
	}
	return lacking
}

func (x *Index) takeIn(ctx context.Context, source Source, lacking []entry) error {
	for some := range slices.Chunk(lacking, step) {
		if err := errors.Join(ctx.Err(), x.addAll(source, some)); err != nil {
			return err
		}
	}
	return nil
}

// addAll passes over what another caller has added meanwhile, and over a note that has just gone.
func (x *Index) addAll(source Source, entries []entry) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	uses := map[*postings]use{}
	for _, e := range entries {
		if _, ok := x.numbers[e.path]; ok {
			continue
		}
		switch text, err := e.text(source); {
		case err == nil:
			x.add(e, text, uses)
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return nil
}

// add leaves uses empty, for the next note.
func (c *contents) add(e entry, text string, uses map[*postings]use) {
	title, description := note.Head(text)
	eachWord(text, func(word []byte, _ bool) { uses[c.learn(word)] += once })
	eachWord(e.path, func(word []byte, _ bool) { uses[c.learn(word)] |= inPath })
	eachWord(title+"\n"+description, func(word []byte, _ bool) { uses[c.learn(word)] |= inHead })
	n := number(len(c.notes))
	for p, u := range uses {
		p.add(n, u)
		e.size.words += u.count()
	}
	clear(uses)
	e.size.lines = countLines(text)
	c.notes, c.numbers[e.path] = append(c.notes, &e), n
	c.length = size{c.length.words + e.size.words, c.length.lines + e.size.lines}
}

func (c *contents) drop(path string) {
	e := c.notes[c.numbers[path]]
	c.length = size{c.length.words - e.size.words, c.length.lines - e.size.lines}
	c.replaced += e.size.words + 1
	c.notes[c.numbers[path]] = nil
	delete(c.numbers, path)
}

func countLines(text string) (n int) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			n++
		}
	}
	return n
}
