package search

import (
	"cmp"
	"slices"
	"strings"
)

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Marks returns the words of a text for which a search finds it, in order and apart from each other. Of
// an identifier it gives the parts that match. Common words count only where they stand in a quoted
// phrase, or if the query has no others.
func Marks(query, text string) []Span {
	q, plain := parse(query), newPlainText(text)
	words := plain.words()
	marks := q.markTerms(words)
	for _, p := range q.phrases {
		marks = append(marks, p.mark(plain, words)...)
	}
	for i, m := range marks {
		marks[i] = plain.origins.of(m.Start, m.End)
	}
	return merged(marks)
}

func (q query) markTerms(words []placedWord) (marks []Span) {
	scorer := lineScorer{&ranking{query: q}, map[string]meaning{}}
	for _, w := range words {
		m := scorer.meaningOf([]byte(w.text))
		if m.whole != 0 {
			marks = append(marks, w.span())
		}
		for i, t := range q.terms {
			if m.inside.has(i) {
				for _, s := range occurrences(w.text, t.word) {
					marks = append(marks, w.places.of(s.Start, s.End))
				}
			}
		}
	}
	return marks
}

// mark compares words, so that emphasis between them does not matter. A phrase of signs alone has none.
func (p phrase) mark(plain plainText, words []placedWord) (marks []Span) {
	wanted := withoutParts(newPlainText(p.text).words())
	if len(wanted) == 0 {
		return occurrences(plain.text, p.text)
	}
	for words = withoutParts(words); len(words) >= len(wanted); words = words[1:] {
		if slices.EqualFunc(words[:len(wanted)], wanted, func(a, b placedWord) bool { return a.text == b.text }) {
			marks = append(marks, Span{words[0].span().Start, words[len(wanted)-1].span().End})
		}
	}
	return marks
}

func withoutParts(words []placedWord) []placedWord {
	return slices.DeleteFunc(slices.Clone(words), func(w placedWord) bool { return w.isPart })
}

func occurrences(text, wanted string) (found []Span) {
	for at := 0; wanted != ""; {
		i := strings.Index(text[at:], wanted)
		if i < 0 {
			break
		}
		found, at = append(found, Span{at + i, at + i + len(wanted)}), at+i+len(wanted)
	}
	return found
}

// merged joins the spans that overlap or touch.
func merged(spans []Span) (apart []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, s := range spans {
		if last := len(apart) - 1; last >= 0 && s.Start <= apart[last].End {
			apart[last].End = max(apart[last].End, s.End)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}
