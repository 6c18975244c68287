// Package told remembers what each of the latest agent sessions has been told, in one file. It holds the
// paths and revision ids of notes, and hashes; no text and no prompt. Losing it costs each session one index.
package told

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"maps"
	"os"
	"path/filepath"
	"slices"
	gosync "sync"

	"ohmem/sync"
)

const (
	fileName    = "told.1" // the number is the format's version
	maxSessions = 64
	// MaxBehind is how many changed notes are kept for a session. Of more it learns only that there were many.
	MaxBehind    = 1000
	maxSuggested = 1000
)

// Notes are the revision of each note, by path.
type Notes map[string]sync.RevisionID

// A Key stands for a text that is only ever compared.
type Key [12]byte

// KeyOf returns a text's key.
func KeyOf(text string) Key {
	sum := sha256.Sum256([]byte(text))
	return Key(sum[:])
}

// A Session is what one conversation knows.
type Session struct {
	ID        Key
	Behind    Notes // the notes that have changed since it was last told, as they were; "" for a new one
	FarBehind bool  // more than MaxBehind have, and Behind lacks some
	Concerns  []Key // what needed attention then
	Suggested []Key // the paths of the notes that it was pointed to
}

// A Book is the sessions of one vault, whose lock its user must hold. It is safe for concurrent use.
type Book struct {
	path    string
	vault   *sync.Vault
	mu      gosync.Mutex
	changes func() map[string]sync.RevisionID // nil until the book is read
	*pages
}

// pages are what is stored. The notes are listed once, and each session has only its differences from them.
type pages struct {
	Notes    Notes
	Sessions []*Session // the one that was told something last comes last
}

// In returns the book in a vault's state directory. It is read when it is first used.
func In(state string, vault *sync.Vault) *Book {
	return &Book{path: filepath.Join(state, fileName), vault: vault}
}

func (b *Book) lock() {
	b.mu.Lock()
	if b.pages == nil {
		b.read()
	}
}

func (b *Book) read() {
	b.pages = &pages{}
	if data, err := os.ReadFile(b.path); err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(b.pages) != nil {
		b.pages = &pages{}
	}
	b.changes = b.vault.Follow()
	now := b.changes()
	for path := range b.Notes {
		if _, there := now[path]; !there {
			now[path] = ""
		}
	}
	b.advance(now)
}

// Knows reports whether a session has had the index.
func (b *Book) Knows(id string) bool {
	b.lock()
	defer b.mu.Unlock()
	return b.find(KeyOf(id)) >= 0
}

// Tell gives tell the notes as they are now and a copy of what a session knows, to which it adds. Unless
// tell fails, the session counts as told of every change from then on. With afresh, it knew nothing before.
func (b *Book) Tell(id string, afresh bool, tell func(*Session, Notes) error) error {
	b.lock()
	defer b.mu.Unlock()
	b.advance(b.changes())
	before := Session{ID: KeyOf(id)}
	i := b.find(before.ID)
	if i >= 0 && !afresh {
		before = *b.Sessions[i]
	}
	s := before
	if err := tell(&s, b.Notes); err != nil {
		return err
	}
	s.Behind, s.FarBehind, s.Suggested = nil, false, latest(s.Suggested, maxSuggested)
	b.remove(s.ID)
	b.Sessions = latest(append(b.Sessions, &s), maxSessions)
	if afresh || i < 0 || !s.same(before) {
		b.save()
	}
	return nil
}

// Forget has a session count as never told.
func (b *Book) Forget(id string) {
	b.lock()
	defer b.mu.Unlock()
	if b.remove(KeyOf(id)) {
		b.save()
	}
}

// save gives up quietly, as on a full disk, and a file that is cut short counts as empty. The agent has
// its answer, and at worst gets it again.
func (b *Book) save() {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(b.pages) == nil {
		_ = os.WriteFile(b.path, data.Bytes(), 0o600)
	}
}

func (p *pages) find(id Key) int {
	return slices.IndexFunc(p.Sessions, func(s *Session) bool { return s.ID == id })
}

func (p *pages) remove(id Key) bool {
	i := p.find(id)
	if i >= 0 {
		p.Sessions = slices.Delete(p.Sessions, i, i+1)
	}
	return i >= 0
}

// advance takes in changes, and leaves each session with what it knew of those notes. That need not be
// saved, since it follows from the vault and from what was saved before.
func (p *pages) advance(changes Notes) {
	if p.Notes == nil {
		p.Notes = Notes{}
	}
	for path, id := range changes {
		if was := p.Notes[path]; was != id || id == "" { // a note may have come and gone
			for _, s := range p.Sessions {
				s.fallBehind(path, was)
			}
		}
		if p.Notes[path] = id; id == "" {
			delete(p.Notes, path)
		}
	}
}

func (s *Session) fallBehind(path string, was sync.RevisionID) {
	switch _, already := s.Behind[path]; {
	case already:
	case len(s.Behind) == MaxBehind:
		s.FarBehind = true
	case s.Behind == nil:
		s.Behind = Notes{path: was}
	default:
		s.Behind[path] = was
	}
}

func (s Session) same(other Session) bool {
	return maps.Equal(s.Behind, other.Behind) && slices.Equal(s.Concerns, other.Concerns) && slices.Equal(s.Suggested, other.Suggested)
}

func latest[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
