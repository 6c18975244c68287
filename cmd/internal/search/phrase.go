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

// in takes a folded text.
func (p phrase) in(text string) bool {
	return !slices.ContainsFunc(p.fields, func(field string) bool { return !strings.Contains(text, field) }) ||
		p.text != "" && containsWhole(flattened(text), p.text)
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

func (q query) anyPhraseIn(text string) bool {
	return slices.ContainsFunc(q.phrases, func(p phrase) bool { return p.in(folded(text)) })
}

func (q query) allPhrasesIn(text string) bool {
	return !slices.ContainsFunc(q.phrases, func(p phrase) bool { return !p.in(folded(text)) })
}
