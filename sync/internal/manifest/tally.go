package manifest

import (
	"slices"
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// A Tally works out what a log amounts to, for a reader that has no vault. It keeps no entry, only the
// id, hash and size of each. The zero Tally is that of an empty log.
type Tally struct {
	End        Position
	LastChange time.Time // the latest that any revision claims

	notes map[note.Name]*talliedNote
}

type talliedNote struct {
	texts    []Text
	entered  map[note.ID]bool
	replaced map[note.ID]bool
}

// A Text is a body that the log names.
type Text struct {
	Name note.Name
	ID   note.ID
	Hash note.Hash
	Size int64

	Head      bool // the store must have it
	Forgotten bool // a purge has said to erase it
}

// Add takes in the log's next entry.
func (t *Tally) Add(entry Entry) error {
	rev, err := ParseEntry(entry)
	if err != nil {
		return err
	}
	t.End = t.End.After(entry)
	if rev.Kind != note.Purge && rev.Time.After(t.LastChange) {
		t.LastChange = rev.Time
	}
	if t.notes == nil {
		t.notes = map[note.Name]*talliedNote{}
	}
	name := note.NameOf(rev.Path)
	if t.notes[name] == nil {
		t.notes[name] = &talliedNote{entered: map[note.ID]bool{}, replaced: map[note.ID]bool{}}
	}
	t.notes[name].add(name, rev)
	return nil
}

func (n *talliedNote) add(name note.Name, rev note.Revision) {
	if n.entered[rev.ID] {
		return
	}
	n.entered[rev.ID] = true
	if rev.Kind == note.Purge {
		for i, text := range n.texts {
			n.texts[i].Forgotten = n.replaced[text.ID]
		}
		return
	}
	for _, id := range slices.Concat(rev.Parents, rev.Supersedes) {
		n.replaced[id] = true
	}
	if rev.HasBody() {
		n.texts = append(n.texts, Text{Name: name, ID: rev.ID, Hash: rev.Body, Size: rev.Size})
	}
}

// Texts returns every body that the log names, in any order.
func (t *Tally) Texts() (texts []Text) {
	for _, n := range t.notes {
		for _, text := range n.texts {
			text.Head = !n.replaced[text.ID]
			texts = append(texts, text)
		}
	}
	return texts
}

// Notes counts the notes that are not deleted.
func (t *Tally) Notes() (count int) {
	for _, n := range t.notes {
		if slices.ContainsFunc(n.texts, func(text Text) bool { return !n.replaced[text.ID] }) {
			count++
		}
	}
	return count
}

// HasAll reports whether the log has an entry for each of the ids.
func (t *Tally) HasAll(ids []note.ID) bool {
	lacking := map[note.ID]bool{}
	for _, id := range ids {
		lacking[id] = true
	}
	for _, n := range t.notes {
		for id := range n.entered {
			delete(lacking, id)
		}
	}
	return len(lacking) == 0
}

// Key returns where the text is stored.
func (t Text) Key() store.Key { return BodyKey(note.Revision{Path: string(t.Name), ID: t.ID}) }
