package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

// A passage is the lines of a note that a read shows.
type passage struct {
	header  string // says which they are, if a range was asked for
	text    string
	partial bool
}

func (r request) passageOf(body []byte) (passage, error) {
	text := note.Decode(body).String
	if r.Line == 0 && r.EndLine == 0 || text == "" && r.Line <= 1 {
		return passage{text: text}, nil
	}
	lines := slices.Collect(strings.Lines(text))
	total := uint(len(lines))
	first, last := max(r.Line, 1), min(cmp.Or(r.EndLine, total), total)
	if first > total {
		return passage{}, ops.Invalid("%s has only %s", note.Name(r.Path), views.Count(len(lines), "line"))
	}
	header := fmt.Sprintf("lines: %d-%d of %d\n", first, last, total)
	return passage{header, strings.Join(lines[first-1:last], ""), first > 1 || last < total}, nil
}

// insert counts lines in the revision that the agent names, and writes only if the note still has that text.
func (t tool) insert(ctx context.Context, r request) (string, error) {
	if *r.Content == "" {
		return "", ops.Invalid("there is nothing to insert: content is empty")
	}
	_, base, err := t.version(ctx, r.Path, r.Revision)
	if err != nil {
		return "", err
	}
	lines := strings.TrimSuffix(note.WithLF(*r.Content), "\n") + "\n"
	verb := fmt.Sprintf("Inserted %s at line %d of", views.Count(strings.Count(lines, "\n"), "line"), r.Line)
	return t.change(ctx, r, verb, func(note.Text) ([]byte, error) { return r.inserted(note.Decode(base), lines) })
}

func (r request) inserted(old note.Text, added string) ([]byte, error) {
	lines := slices.Collect(strings.Lines(old.String))
	switch end := uint(len(lines)) + 1; {
	case r.Line > end:
		return nil, ops.WithHint(ops.Invalid("%s has only %s", note.Name(r.Path), views.Count(len(lines), "line")), "use line %d to insert at the end", end)
	case r.Line == end:
		return orRewrite(old.Append(added))
	case !old.Exact():
		return orRewrite(nil, fmt.Errorf("%s has bytes that are not text, which an insertion would alter", note.Name(r.Path)))
	}
	return orRewrite(old.Encode(strings.Join(slices.Insert(lines, int(r.Line)-1, added), "")))
}

// The tool remembers nothing between calls, so the revision that a partial read gives must itself say
// that it is no ground for a write. Its digits are spelt as letters, or a model could drop the mark.
const (
	partialMark    = "part_"
	revisionDigits = "0123456789abcdef"
	partialDigits  = "ghjkmnpqrstuvwxz"
)

// shownRevision names a revision to an agent that has been shown all of it, or a part.
func shownRevision(id sync.RevisionID, partial bool) string {
	if partial {
		return partialMark + respell(ops.Short(id), revisionDigits, partialDigits)
	}
	return ops.Short(id)
}

func unmarkPartial(given sync.RevisionID) (id sync.RevisionID, partial bool) {
	if letters, ok := strings.CutPrefix(string(given), partialMark); ok && letters != "" {
		return sync.RevisionID(respell(letters, partialDigits, revisionDigits)), true
	}
	return given, false
}

func respell(text, from, to string) string {
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune(from, r); i >= 0 {
			return rune(to[i])
		}
		return r
	}, text)
}
