package replica

import (
	"io/fs"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
)

// Dropped is a row of the list of dropped lines.
type Dropped struct {
	Path     string
	Revision note.ID
	Lines    []string
}

func (r *Replica) droppedLines() (rows []Dropped) {
	for _, rec := range r.ledger.Dropped().Sorted() {
		if d := rec.Dropped(); d.Listed(r.parts.Now()) && rec.File().Exists() {
			row := Dropped{Path: rec.Path(), Revision: d.Rev}
			for _, line := range d.Lines {
				row.Lines = append(row.Lines, line.String())
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// resolveDropped puts a note's dropped lines back, or accepts their loss.
func (r *Replica) resolveDropped(rec *ledger.Record, choice Choice, e Edit) (history.Revision, error) {
	made := rec.Own()
	made.Path = rec.Path()
	body, err := rec.Text(made)
	if err != nil {
		return made, err
	}
	restored, fits := lines.PutBack(rec.Dropped().Lines, body)
	switch {
	case choice != KeepMine && choice != MergeBoth:
		return made, hint.With(history.Refuse(fs.ErrInvalid, "%s has no other version, only dropped lines", rec.Path()),
			"--merge puts them back, and --mine accepts the loss")
	case choice == MergeBoth && (!fits || len(restored) > note.MaxSize):
		return made, hint.With(history.Decline("the lines cannot be put back in %s: it is not plain text, its encoding lacks their characters, or it would be over 1 MiB", rec.Path()),
			"ohmem status --json gives the lines, to put back by hand; ohmem resolve NOTE --mine accepts the loss")
	}
	err = r.draftBy(e, rec, func(ed ledger.Editor) {
		if rev := (note.Revision{Kind: note.Merge, Program: e.Program}).WithBody(restored); choice == MergeBoth && rev.Body != made.Body {
			made = r.tree.Replace(ed, rev, restored)
		}
		ed.SetDropped(ledger.Dropped{})
	})
	return made, err
}
