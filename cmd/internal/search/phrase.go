package search

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A phrase is text that must stand in a note as it was typed, but for case, accents, emphasis and line breaks.
type phrase struct {
	text   string
	fields []string // with any quotes, which a note may have too
}

func newPhrase(typed string) phrase {
	return phrase{flattened(strings.Trim(folded(typed), `"“”`)), strings.Fields(folded(typed))}
}

var emphasis = strings.NewReplacer("*", "", "`", "")

func flattened(text string) string { return strings.Join(strings.Fields(emphasis.Replace(text)), " ") }

// A fit is how well a text has a phrase.
type fit int

const (
	absent   fit = iota
	inPieces     // each of its fields is somewhere, as "force and push" are in: "force quit", then "git push"
	intact
)

// in takes a folded text.
func (p phrase) in(text string) fit {
	hasPieces := !slices.ContainsFunc(p.fields, func(field string) bool { return !strings.Contains(text, field) })
	switch {
	case hasPieces && len(p.fields) == 1, p.text != "" && p.intactIn(text):
		return intact
	case hasPieces:
		return inPieces
	}
	return absent
}

// intactIn tries the text as it is first, since the phrase may have a quote mark of its own.
func (p phrase) intactIn(text string) bool {
	if containsWhole(flattened(text), p.text) {
		return true
	}
	unquoted, changed := withoutQuoteMarks(text)
	return changed && containsWhole(flattened(unquoted), p.text)
}

func withoutQuoteMarks(text string) (_ string, changed bool) {
	if !strings.Contains(text, ">") {
		return text, false
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), ">") {
			lines[i], changed = strings.TrimLeft(line, " \t>"), true
		}
	}
	return strings.Join(lines, "\n"), changed
}

// containsWhole reports whether text has the phrase with no word cut in two at either end.
func containsWhole(text, phrase string) bool {
	for at := 0; ; at++ {
		i := strings.Index(text[at:], phrase)
		if i < 0 {
			return false
		}
		if at += i; !cutsWord(text, at) && !cutsWord(text, at+len(phrase)) {
			return true
		}
	}
}

func cutsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	return kindOf(before).inIdentifier() && firstKind(text[at:]).inIdentifier()
}

// bestFit is that of the phrase which a text has best.
func (q query) bestFit(text string) (best fit) {
	for _, p := range q.phrases {
		best = max(best, p.in(folded(text)))
	}
	return best
}

// worstFit is how well a text has all the phrases.
func (q query) worstFit(text string) fit {
	worst := intact
	for _, p := range q.phrases {
		if worst = min(worst, p.in(folded(text))); worst == absent {
			break
		}
	}
	return worst
}
