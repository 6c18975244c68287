package search

import (
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/sync"
)

// contents are what an index knows of the notes that it has read.
type contents struct {
	*vocabulary
	notes    []*entry          // by number; nil once it is replaced or gone
	numbers  map[string]number // of the present entries, by path
	length   size              // of those together
	replaced int               // words of the others, whose postings stay until the index is rebuilt
}

func newContents() contents {
	return contents{vocabulary: newVocabulary(), numbers: map[string]number{}}
}

// An entry is one revision of a note. It does not change once it is added.
type entry struct {
	path string
	id   sync.RevisionID
	size size
}

type size struct{ words, lines int }

func (e *entry) text(source Source) (string, error) {
	body, err := source.Text(sync.Revision{Path: e.path, ID: e.id})
	return note.Masked(body), err
}

func (c *contents) add(e *entry, text string) {
	title, description := note.Head(text)
	eachWord(text, func(word []byte, _ bool) { c.meet(word, once); e.size.words++ })
	eachWord(e.path, func(word []byte, _ bool) { c.meet(word, inPath) })
	eachWord(title+"\n"+description, func(word []byte, _ bool) { c.meet(word, inHead) })
	e.size.lines = countLines(text)
	n := number(len(c.notes))
	c.post(n)
	c.notes, c.numbers[e.path] = append(c.notes, e), n
	c.length = size{c.length.words + e.size.words, c.length.lines + e.size.lines}
}

func (c *contents) drop(path string) {
	n, ok := c.numbers[path]
	if !ok {
		return
	}
	gone := c.notes[n].size
	c.length = size{c.length.words - gone.words, c.length.lines - gone.lines}
	c.replaced += gone.words + 1
	c.notes[n] = nil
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
