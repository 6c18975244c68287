package note

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"ohmem/cmd/internal/lazy"
)

type wordSet map[string]bool

func setOf(list string) wordSet {
	set := wordSet{}
	for _, word := range words(list) {
		set[word] = true
	}
	return set
}

var (
	// filler is what a heading can have and still say nothing of its note.
	filler = setOf(`a an and the of for to in on my our vs md
		note notes overview summary introduction intro about readme index untitled title contents table toc tl dr tldr
		background context description details purpose general misc memory skill pattern learnings observations
		log journal daily weekly today todo tasks agenda links related references see also statement
		monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun st nd rd th week w
		january february march april may june july august september october november december
		jan feb mar apr jun jul aug sep sept oct nov dec`)
	// leading are the labels of the field that says what a note is about.
	leading = setOf(`statement summary description purpose tl dr tldr abstract overview about goal objective
		rule principle decision lesson learning insight problem question what definition key core`)
	// clerical are the labels of fields that are known by name, since people write them with no markup.
	clerical = lazy.Regexp(`(?i)^(tags?|aliases|date|created|(?:last )?(?:updated|modified)|authors?|owner|status|type|category|` +
		`sources?|url|links?|related|see also|up|parent|attendees|version|summary|description|tl;?dr):(?:\s+|$)`)
)

// words returns the runs of letters in lower case, without a plural's s. Numbers and dates have none.
func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(norm.NFC.String(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	for i, word := range all {
		if len(word) > 3 {
			all[i] = strings.TrimSuffix(word, "s")
		}
	}
	return all
}

// length counts words, taking two characters for one in the scripts that have no spaces.
func length(words []string) (n int) {
	for _, word := range words {
		unspaced := 0
		for _, r := range word {
			if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				unspaced++
			}
		}
		n += max(1, unspaced/2)
	}
	return n
}

// news counts the words of a heading that say something which the note's path does not.
func news(heading, path string) int {
	named := words(path)
	run := strings.Join(named, "") // so that "test-driven" repeats testdriven.md
	known := setOf(path)
	var fresh []string
	for _, word := range words(heading) {
		if !filler[word] && !known[word] && (len(word) < 4 || !strings.Contains(run, word)) {
			fresh = append(fresh, word)
		}
	}
	return length(fresh)
}

// cutLabel parts a field into its label and its value. Other text has no label.
func cutLabel(text string) (label, value string) {
	if !strings.Contains(text, ":") {
		return "", text
	}
	if match := field().FindStringSubmatch(text); match != nil {
		return match[1] + match[2], text[len(match[0]):]
	}
	if match := clerical().FindStringSubmatch(text); match != nil {
		return match[1], text[len(match[0]):]
	}
	return "", text
}

func isField(text string) bool {
	label, _ := cutLabel(text)
	return label != ""
}

// isShortField reports whether a field ended well before any editor would have wrapped it.
func isShortField(text string) bool {
	label, value := cutLabel(text)
	return label != "" && value != "" && len(text) < 50
}

func isLeading(label string) bool {
	all := words(label)
	for _, word := range all {
		if !leading[word] {
			return false
		}
	}
	return len(all) > 0
}
