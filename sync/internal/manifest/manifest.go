// Package manifest is the remote format: an append-only log of entries, chained by SHA-256, whose
// older part is sealed into segments. It is pure, and trusts nothing that it parses.
package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"ohmem/sync/hint"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// Version is the remote format that is written, and the newest that is read.
const Version = 1

// ErrInvalid means that a store holds something that no ohmem of this version writes.
var ErrInvalid = errors.New("the remote log is not valid")

// invalid bounds its message, which may quote what the store sent.
func invalid(format string, args ...any) error {
	return hint.With(fmt.Errorf("%w: %.600s", ErrInvalid, fmt.Sprintf(format, args...)),
		"restore the store from a good copy, or remove this project's manifest.json; then run ohmem sync --resume")
}

// A Position is the end of a prefix of the log. Equal positions mean equal prefixes.
type Position struct {
	Count int       `json:"count"`
	Chain note.Hash `json:"chain"`
}

// After returns the position that follows p once entries are appended.
func (p Position) After(entries ...Entry) Position {
	h := sha256.New()
	for _, entry := range entries {
		h.Reset()
		h.Write(p.Chain[:])
		h.Write(entry)
		h.Sum(p.Chain[:0])
		p.Count++
	}
	return p
}

// A Manifest is the whole log: its sealed segments, then the newest entries. The zero Manifest is an
// empty log.
type Manifest struct {
	Segments []Segment
	Entries  []Entry
}

// Sealed returns the position before the nth segment, or with n = len(Segments) before Entries.
func (m Manifest) Sealed(n int) Position {
	if n == 0 {
		return Position{}
	}
	return m.Segments[n-1].Position
}

// End returns the position of the whole log.
func (m Manifest) End() Position { return m.Sealed(len(m.Segments)).After(m.Entries...) }

// header opens both manifest.json and a segment. The nonce makes each one's bytes, and so its ETag
// or name, unlike any before.
type header struct {
	Version int     `json:"version"`
	Nonce   note.ID `json:"nonce"`
}

type manifestHeader struct {
	header
	Position
	Segments segmentList `json:"segments"`
}

// Encode returns manifest.json.
func (m Manifest) Encode(nonce note.ID) ([]byte, error) {
	head, err := json.Marshal(manifestHeader{header{Version, nonce}, m.End(), append([]Segment{}, m.Segments...)})
	if err != nil {
		return nil, err
	}
	data := withEntries(head, m.Entries)
	if len(data) > store.MaxManifest {
		return nil, fmt.Errorf("manifest.json would have %d bytes: %w", len(data), store.ErrTooLarge)
	}
	return data, nil
}

// withEntries adds "entries" to a JSON object by hand, because an encoder may respell them.
func withEntries(object []byte, entries []Entry) []byte {
	data := append(bytes.TrimSuffix(object, []byte("}")), `,"entries":[`...)
	for i, entry := range entries {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(append(data, '\n'), entry...)
	}
	return append(data, "\n]}\n"...)
}

// Parse decodes manifest.json and checks it against its own count and chain.
func Parse(data []byte) (Manifest, error) {
	var doc struct {
		manifestHeader
		Entries entryList `json:"entries"`
	}
	if len(data) > store.MaxManifest {
		return Manifest{}, invalid("manifest.json is over the limit of %d bytes", store.MaxManifest)
	}
	if err := doc.check("manifest.json", json.Unmarshal(data, &doc)); err != nil {
		return Manifest{}, err
	}
	m := Manifest{doc.Segments, doc.Entries}
	for i, s := range m.Segments {
		if n := s.Count - m.Sealed(i).Count; s.Count < 0 || n < 1 || n > segmentEntries {
			return Manifest{}, invalid("manifest.json gives %s %d entries", s.Key(), n)
		}
	}
	if m.End() != doc.Position {
		return Manifest{}, invalid("manifest.json does not match its own count and chain")
	}
	return m, nil
}

// check judges a decoded document. A newer version is the reason for whatever else went wrong.
func (h *header) check(name string, decodeErr error) error {
	switch {
	case h.Version > Version:
		return hint.With(fmt.Errorf("%w: %s has format %d, and this ohmem reads up to %d", ErrInvalid, name, h.Version, Version),
			"upgrade ohmem on this machine")
	case decodeErr != nil:
		return invalid("%s is malformed: %v", name, decodeErr)
	case h.Version < 1:
		return invalid("%s has no format version", name)
	}
	return nil
}

// BodyKey returns where a revision's body is stored.
func BodyKey(r note.Revision) store.Key {
	return BodyFolder(note.NameOf(r.Path)) + store.Key(r.ID.String()+".md")
}

// BodyFolder returns where all of a note's bodies are stored.
func BodyFolder(name note.Name) store.Key { return Objects + store.Key(name.ID().String()+"/") }

// The folders of a project's remote.
const (
	Objects store.Key = "objects/"
	Log     store.Key = "log/"
)
