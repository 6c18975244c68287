package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"ohmem/sync/internal/note"
)

const (
	maxEntry = 128 << 10
	maxLabel = 255 // bytes in a kind, or in any of the names that say who made a revision
)

// An Entry is a published revision in the exact bytes that the chain covers. It is copied, and never
// encoded again.
type Entry = json.RawMessage

type entryJSON struct {
	ID         note.ID   `json:"id"`
	Path       pathJSON  `json:"path"`
	Kind       note.Kind `json:"kind"`
	Parents    []note.ID `json:"parents,omitempty"`
	Supersedes []note.ID `json:"supersedes,omitempty"`
	Body       note.Hash `json:"sha256,omitzero"`
	Size       int64     `json:"size,omitzero"`
	Deleted    bool      `json:"deleted,omitzero"`
	Move       pathJSON  `json:"move,omitzero"`
	Dropped    bool      `json:"dropped_lines,omitzero"`
	Machine    string    `json:"machine,omitzero"`
	Program    string    `json:"program,omitzero"`
	Author     claim     `json:"author,omitzero"`
	Agent      claim     `json:"agent,omitzero"`
	Session    claim     `json:"session,omitzero"`
	Branch     claim     `json:"branch,omitzero"`
	Shared     mark      `json:"shared,omitzero"`
	SharedWith claim     `json:"shared_with,omitzero"`
	Time       time.Time `json:"time"`
}

// NewEntry encodes a revision, unless readers would refuse it: nothing ever leaves the log.
func NewEntry(r note.Revision) (Entry, error) {
	e := entryJSON{
		r.ID, pathJSON(r.Path), r.Kind, r.Parents, r.Supersedes, r.Body, r.Size, r.Deleted(),
		pathJSON(r.Move), r.Dropped, label(r.Machine), label(r.Program),
		claimOf(r.Author), claimOf(r.Agent), claimOf(r.Session), claimOf(r.Branch), mark(r.Shared), claimOf(r.SharedWith), r.Time.UTC(),
	}
	if err := e.check(); err != nil {
		return nil, fmt.Errorf("the revision %s of %.200q cannot be published: it %w", r.ID, r.Path, err)
	}
	return json.Marshal(e)
}

// label shortens a name so that it fits maxLabel even if every byte has to be replaced.
func label(s string) string {
	if len(s) <= maxLabel && utf8.ValidString(s) {
		return s
	}
	return string([]rune(s[:min(len(s), maxLabel/3)]))
}

// ParseEntry decodes an entry that came from a store, and so is not trusted.
func ParseEntry(entry Entry) (note.Revision, error) {
	if len(entry) > maxEntry {
		return note.Revision{}, invalid("an entry has %d bytes, over the limit of %d", len(entry), maxEntry)
	}
	var e entryJSON
	if err := json.Unmarshal(entry, &e); err != nil {
		return note.Revision{}, invalid("an entry is malformed: %v", err)
	}
	if err := e.check(); err != nil {
		return note.Revision{}, invalid("the entry %s for %.200q %v", e.ID, e.Path, err)
	}
	return note.Revision{
		ID: e.ID, Path: string(e.Path), Kind: e.Kind, Parents: e.Parents, Supersedes: e.Supersedes,
		Body: e.Body, Size: e.Size, Move: string(e.Move), Dropped: e.Dropped,
		Machine: e.Machine, Program: e.Program, Time: e.Time,
		Byline: note.Byline{
			Author: string(e.Author), Agent: string(e.Agent), Session: string(e.Session), Branch: string(e.Branch),
			Shared: bool(e.Shared), SharedWith: string(e.SharedWith),
		},
	}, nil
}

func (e entryJSON) check() error {
	bodiless := e.Deleted || e.Kind == note.Purge
	switch {
	case e.ID.IsZero() || e.Kind == "":
		return errors.New("has no id or no kind")
	case !note.IsNote(string(e.Path)), e.Move != "" && !note.IsNote(string(e.Move)):
		return errors.New("does not name a note inside the memory directory")
	case bodiless != e.Body.IsZero(), bodiless && e.Size != 0, e.Deleted && e.Kind == note.Purge:
		return errors.New("must be exactly one of a body, a tombstone and a purge")
	case e.Kind == note.Purge && (len(e.Parents) > 0 || slices.Contains(e.Supersedes, e.ID)):
		return errors.New("is a purge with parents, or one that names itself")
	case e.Size < 0 || e.Size > note.MaxSize:
		return fmt.Errorf("has a size of %d, and the limit is %d", e.Size, note.MaxSize)
	case max(len(e.Parents), len(e.Supersedes)) > note.MaxLinks:
		return fmt.Errorf("names more than %d other revisions", note.MaxLinks)
	case slices.Contains(e.Parents, note.ID{}), slices.Contains(e.Supersedes, note.ID{}):
		return errors.New("names a revision that has no id")
	case max(len(e.Machine), len(e.Program), len(e.Kind)) > maxLabel:
		return fmt.Errorf("has a machine, program or kind of over %d bytes", maxLabel)
	case e.Time.UTC().Year() < 0 || e.Time.UTC().Year() > 9999:
		return errors.New("has a time out of range")
	}
	return nil
}

// pathJSON is a string, or {"base64": ...} for a file name that is not UTF-8, which JSON cannot hold.
type pathJSON string

type rawPath struct {
	Bytes []byte `json:"base64"`
}

func (p pathJSON) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return json.Marshal(string(p))
	}
	return json.Marshal(rawPath{[]byte(p)})
}

func (p *pathJSON) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(p))
	}
	var raw rawPath
	err := json.Unmarshal(data, &raw)
	*p = pathJSON(raw.Bytes)
	return err
}
