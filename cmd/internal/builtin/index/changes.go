package index

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

const (
	quotedLength = 300 // characters of a line
	moreRoom     = 60  // bytes for saying how much was left out
)

// A Change is what others have done to one note.
type Change struct {
	By             sync.Revision // the last of their saves
	From           string        // the path that the session knows it by, or "" if it is new
	Path           string        // the one that it has, or last had
	Gone           bool          // it has been deleted, by them or afterwards by the session
	Added, Removed []string      // masked; empty if only their order changed, or a text is no longer kept
}

// changes shares the room evenly. The small changes go first, and leave what they do not need to the others.
func (n News) changes(room int) string {
	var b strings.Builder
	changes, more := slices.Clone(n.Changes), slices.Clone(n.MoreChanged)
	slices.SortStableFunc(changes, func(a, b Change) int { return a.size() - b.size() })
	forLines := room - moreRoom - min(len(more)*moreRoom, room/4)
	for i, c := range changes {
		left := forLines - b.Len()
		if text := c.describe(left / (len(changes) - i)); len(text) <= left {
			b.WriteString(text)
		} else {
			more = append(more, c.Path)
		}
	}
	if n.Countless {
		return b.String() + "- Very many other notes have changed too.\n"
	}
	return b.String() + some(more, room-moreRoom/2-b.Len(), "- ", func(path string) string { return note.Name(path) + " changed too" })
}

func (c Change) size() int { return len(strings.Join(c.Added, "")) + len(strings.Join(c.Removed, "")) }

// describe always quotes one line, and more while they fit.
func (c Change) describe(room int) string {
	text, all := fmt.Sprintf("- %s, by %s\n", c.event(), note.Line(ops.Author(c.By), 60)), len(c.Added)+len(c.Removed)
	for i := range all {
		line := c.quote(i)
		if i > 0 && len(text)+len(line)+min(all-i-1, 1)*moreRoom/2 > room {
			return text + fmt.Sprintf("  and %s\n", count(all-i, "more line"))
		}
		text += line
	}
	return text
}

func (c Change) event() string {
	switch name := note.Name(c.Path); {
	case c.By.Deleted:
		return note.Name(c.From) + " was deleted"
	case c.Gone:
		return name + " was changed before you deleted it"
	case c.From == "":
		return name + " is new"
	case c.From != c.Path:
		return note.Name(c.From) + " was moved to " + name
	case len(c.Added)+len(c.Removed) == 0:
		return name + " was changed, so read it again"
	default:
		return name + " was changed"
	}
}

func (c Change) quote(i int) string {
	if i < len(c.Added) {
		return "  added: " + note.Line(fromDifference(c.Added[i], c.Removed), quotedLength) + "\n"
	}
	return "  removed: " + note.Line(fromDifference(c.Removed[i-len(c.Added)], c.Added), quotedLength) + "\n"
}

// fromDifference leaves out the start of a long line where one of the others starts the same, so that
// an edit near its end is seen.
func fromDifference(line string, others []string) string {
	const context = 60 // bytes
	same := 0
	for _, other := range others {
		n := 0
		for n < min(len(line), len(other)) && line[n] == other[n] {
			n++
		}
		same = max(same, n)
	}
	if same < 2*context || utf8.RuneCountInString(line) <= quotedLength {
		return line
	}
	return "…" + strings.ToValidUTF8(line[same-context:], "")
}
