package ops

import (
	"context"
	"time"

	"ohmem/sync"
)

// A BlameRequest names a note or sibling.
type BlameRequest struct {
	Path string `json:"path"`
}

// A Line is a line of a note, and who wrote it.
type Line struct {
	Number   int             `json:"line"`
	Text     string          `json:"text"`
	Revision sync.RevisionID `json:"revision"`
	Path     string          `json:"path"` // that the note had then
	Machine  string          `json:"machine"`
	Program  string          `json:"program"`
	Time     time.Time       `json:"time"`
	sync.Byline
	// Gap is set if the line may be older than the revision, and says why that cannot be told. Nobody is named then.
	Gap string `json:"gap,omitempty"`
}

// Blame says who wrote each line of a note.
func (m *Memory) Blame(ctx context.Context, r BlameRequest) ([]Line, error) {
	found, err := m.Vault.Blame(ctx, r.Path)
	lines := make([]Line, len(found))
	for i, l := range found {
		rev := l.Revision
		lines[i] = Line{Number: i + 1, Text: l.Text, Revision: rev.ID, Path: rev.Path, Time: rev.Time, Gap: l.Gap}
		if l.Gap == "" {
			lines[i].Machine, lines[i].Program, lines[i].Byline = rev.Machine, rev.Program, rev.Byline
		}
	}
	return lines, err
}

// Writer is [Writer] for a line.
func (l Line) Writer() string {
	if l.Gap != "" {
		return "this revision or an earlier one"
	}
	writer := Writer(sync.Revision{Machine: l.Machine, Program: l.Program, Byline: l.Byline})
	if l.Shared {
		return writer + ", or another writer"
	}
	return writer
}
