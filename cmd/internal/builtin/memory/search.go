package memory

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/sync"
)

const excerptLength = 200

// A match is a note that a search found, with the line that shows why.
type match struct {
	sync.Revision
	named   int // words of the query that are in its path
	line    int // from 1; 0 if only the path matched
	excerpt string
}

// search finds the notes whose path or text has every word of the query, in
// any case. Those named for it come first.
func (n reader) search(ctx context.Context, among []sync.Revision, query string) ([]match, error) {
	words := strings.Fields(folded(query))
	var matches []match
	for _, r := range among {
		body, err := n.source.Text(r)
		if err := errors.Join(ctx.Err(), err); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		text := note.Masked(body) // before it is matched, or queries could spell out a token
		if present(folded(r.Path+"\n"+text), words) == len(words) {
			line, excerpt := bestLine(text, words)
			matches = append(matches, match{r, present(folded(r.Path), words), line, excerpt})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return b.named - a.named })
	return matches, nil
}

// bestLine returns the first of the lines that have the most of the words. Among those, one with
// the word that the note uses least says most about why it matched.
func bestLine(text string, words []string) (number int, excerpt string) {
	whole, most := folded(text), 0
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.Contains(whole, word) })
	slices.SortStableFunc(words, func(a, b string) int { return strings.Count(whole, a) - strings.Count(whole, b) })
	rarest := words[:min(len(words), 1)]
	for i, line := range strings.Split(text, "\n") {
		lower := folded(line)
		if score := 2*present(lower, words) + present(lower, rarest); score > most {
			most, number, excerpt = score, i+1, line
		}
	}
	return number, note.Line(fromMatch(excerpt, words), excerptLength)
}

// fromMatch drops the start of a long line, so that an excerpt shows a word.
func fromMatch(line string, words []string) string {
	line = norm.NFC.String(line)
	lower := strings.ToLower(line) // character for character, though not byte for byte
	for _, word := range words {
		if before, _, found := strings.Cut(lower, word); found {
			if skip := utf8.RuneCountInString(before) - excerptLength/2; skip > 0 {
				return "…" + string([]rune(line)[skip:])
			}
			break
		}
	}
	return line
}

func present(text string, words []string) (n int) {
	for _, word := range words {
		if strings.Contains(text, word) {
			n++
		}
	}
	return n
}

func folded(s string) string { return strings.ToLower(norm.NFC.String(s)) }
