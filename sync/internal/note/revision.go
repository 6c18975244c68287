// Package note holds the words that every layer shares: what names a note, and what a revision is.
// It is pure.
package note

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The limits of a vault.
const (
	MaxSize  = 1 << 20 // bytes in a note
	MaxNotes = 100_000 // published notes, with tombstones
	MaxLinks = 1000    // parents, or skipped drafts, of one revision; heads of one note
)

// An ID names a revision. The zero ID names none.
type ID [16]byte

// NewID returns a random ID.
func NewID() (id ID) {
	_, _ = rand.Read(id[:]) // never fails
	return id
}

func (id ID) IsZero() bool                     { return id == ID{} }
func (id ID) String() string                   { return hex.EncodeToString(id[:]) }
func (id ID) Compare(other ID) int             { return bytes.Compare(id[:], other[:]) }
func (id ID) MarshalText() ([]byte, error)     { return hex.AppendEncode(nil, id[:]), nil }
func (id *ID) UnmarshalText(text []byte) error { return decodeHex(id[:], text) }

// A Hash is a SHA-256. The zero Hash stands for no body, so all tombstones are equal.
type Hash [sha256.Size]byte

// Sum hashes a body.
func Sum(data []byte) Hash { return sha256.Sum256(data) }

func (h Hash) IsZero() bool                     { return h == Hash{} }
func (h Hash) String() string                   { return hex.EncodeToString(h[:]) }
func (h Hash) MarshalText() ([]byte, error)     { return hex.AppendEncode(nil, h[:]), nil }
func (h *Hash) UnmarshalText(text []byte) error { return decodeHex(h[:], text) }

func decodeHex(into, text []byte) error {
	if len(text) != hex.EncodedLen(len(into)) {
		return fmt.Errorf("want %d hex digits, found %d characters", hex.EncodedLen(len(into)), len(text))
	}
	_, err := hex.Decode(into, text)
	return err
}

// A Kind says how a revision came about.
type Kind string

// The kinds. A Purge is an entry of the log but never a head or a parent.
const (
	Save       Kind = "save"
	Resolution Kind = "resolution"
	Merge      Kind = "merge"
	Restore    Kind = "restore"
	Import     Kind = "import"
	Purge      Kind = "purge"
)

// A Byline says whose work a revision is, as far as its machine knew. It is a claim, and no proof.
type Byline struct {
	Author, Agent, Session, Branch string

	Shared     bool   // it also has changes that were made outside that session, and that cannot be told apart
	SharedWith string // the sessions that made those, with spaces between them
}

// maxSharedWith is the most bytes that a log entry has for them.
const maxSharedWith = 255

// Has reports whether any of the revision is a session's work.
func (b Byline) Has(session string) bool {
	return session != "" && (b.Session == session || slices.Contains(strings.Fields(b.SharedWith), session))
}

// With returns the byline of a revision that also has the changes of another.
func (b Byline) With(other Byline) Byline {
	b.Shared = b.Shared || other.Shared || other.Session != b.Session
	for session := range strings.FieldsSeq(other.Session + " " + other.SharedWith) {
		if more := strings.TrimSpace(b.SharedWith + " " + session); !b.Has(session) && len(more) <= maxSharedWith {
			b.SharedWith = more
		}
	}
	return b
}

// A Revision is the immutable record of one state of a note.
type Revision struct {
	ID         ID
	Path       string // as spelled on the machine that made it
	Parents    []ID
	Supersedes []ID // drafts that were skipped in publishing it
	Body       Hash
	Size       int64
	Move       string // on a tombstone where the note went, otherwise where it came from
	Kind       Kind
	Dropped    bool // it dropped lines that another writer had just added
	Machine    string
	Program    string
	Byline
	Time time.Time // for people, and for the age of old text; it never chooses a version
}

// Deleted reports whether the revision is a tombstone.
func (r Revision) Deleted() bool { return r.Body.IsZero() && r.Kind != Purge }

// HasBody reports whether the revision has text, be it empty.
func (r Revision) HasBody() bool { return !r.Body.IsZero() }

// Unasked reports whether ohmem merged or restored this by itself, so that it is nobody's work.
func (r Revision) Unasked() bool { return r.Program == "" && (r.Kind == Merge || r.Kind == Restore) }

// WithBody returns the revision as one of body.
func (r Revision) WithBody(body []byte) Revision {
	r.Body, r.Size = Sum(body), int64(len(body))
	return r
}

// Matches reports whether body is the revision's.
func (r Revision) Matches(body []byte) bool {
	return int64(len(body)) == r.Size && Sum(body) == r.Body
}
