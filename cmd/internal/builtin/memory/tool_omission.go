package memory

import (
	"encoding/json"
	"fmt"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

// An omission is how many of a note's lines a rewrite left out. Blank lines do not count.
type omission struct{ gone, of int }

func omitted(before, after string) omission {
	return omission{gone: len(note.LinesNotIn(before, after)), of: len(note.LinesNotIn(before, ""))}
}

func (o omission) isLarge() bool { return o.gone >= 3 && o.gone*4 >= o.of }

// omissionWarning is needed because append and replace give a revision that serves for a write,
// although they show nothing of the note.
func omissionWarning(o omission, before, after sync.Revision) string {
	if !o.isLarge() {
		return ""
	}
	path, _ := json.Marshal(after.Path) // a string always can be
	return fmt.Sprintf("This left out %d of the note's %d lines. If that was not meant, this call brings them back: "+
		`{"action": "restore", "path": %s, "to": %q, "revision": %q}`+"\n", o.gone, o.of, path, ops.Short(before.ID), ops.Short(after.ID))
}
