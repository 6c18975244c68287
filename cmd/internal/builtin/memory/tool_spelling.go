package memory

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// spellings has each argument, followed by what other tools call it.
var spellings = [][]string{
	{"action", "command", "operation"},
	{"path", "filepath", "file", "filename", "name", "note", "folder", "from", "source", "oldpath"},
	{"content", "text", "body", "filetext", "inserttext"},
	{"revision", "rev", "version"},
	{"query", "q", "pattern", "search"},
	{"old", "oldstring", "oldstr", "oldtext"},
	{"new", "newstring", "newstr", "newtext", "replacement"},
	{"to", "newpath", "destination", "dest", "target"},
	{"choice"},
	{"offset", "skip"},
	{"line", "startline", "start", "insertline", "linenumber", "range", "viewrange"},
	{"end_line", "endline", "end", "lastline"},
}

// meantArgument returns the argument that an unknown one most resembles, or "" if none does.
func meantArgument(unknown string) (meant string) {
	unknown = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(unknown[:min(len(unknown), 100)]))
	fewest := min(len(unknown)/2, 2) + 1
	for _, names := range spellings {
		if slices.Contains(names, unknown) {
			return names[0]
		}
		if typos := levenshtein.ComputeDistance(unknown, names[0]); typos < fewest {
			meant, fewest = names[0], typos
		}
	}
	return meant
}
