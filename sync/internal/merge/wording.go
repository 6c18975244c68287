package merge

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	link     = regexp.MustCompile(`\[(?:([^\[\]]*)\]\(<?(?:\./)?([^)>\s]+)[^)]*\)|\[([^\]|]+)[^\]]*\]\])`)
	checkbox = regexp.MustCompile(`^[xX/~]?\] `) // its opening bracket goes with the line's marks
	emphasis = strings.NewReplacer("*", "", "`", "", "~", "")

	// Tags sort lines into kinds, so that many lines may have one.
	tags     = strings.Fields("note nb todo fixme tip warning caution important gotcha lesson learned learning example see seealso done wip")
	polarity = strings.Fields("always never not no do dont can cannot cant must mustnt should shouldnt")
)

// unmark returns a line without the marks that it starts with.
func unmark(text string) string { return strings.TrimLeft(text, " \t\x00.)#>|-+*_`[(<!") }

// opening returns as much of a line as may hold its time or label.
func (l *line) opening() string { return head(unmark(l.key), 120) }

func head(text string, size int) string { return text[:min(len(text), size)] }

func untick(text string) string { return text[len(checkbox.FindString(text)):] }

// words returns the opening of a line as it reads: with no tick, emphasis or link targets.
func (l *line) words() string {
	text := head(l.key, 300)
	if strings.Contains(text, "[") {
		text = link.ReplaceAllString(text, "$1$3")
	}
	return emphasis.Replace(untick(head(unmark(text), 100)))
}

// gist returns what a line says, folded, with no tick, no symbol and no word that merely turns it round.
func (l *line) gist() string {
	var gist strings.Builder
	for word := range strings.FieldsSeq(untick(unmark(l.key))) {
		if word = strings.TrimFunc(fold(word), isSymbol); !slices.Contains(polarity, word) {
			gist.WriteString(word)
		}
	}
	return gist.String()
}

// target returns where the first link of an item or a row leads.
func (l *line) target() string {
	if !l.listed() || !strings.Contains(l.key, "[") {
		return ""
	}
	if found := link.FindStringSubmatch(head(l.key, 1000)); found != nil {
		return found[2] + found[3]
	}
	return ""
}

func (l *line) labelled() string { return labelIn(l.words()) }

// labelIn returns the few words that a line gives a value to, as in "Port: 80" or "PORT=80".
// A time alone is no label, since much can happen in a day.
func labelIn(words string) string {
	label := words
	for _, separator := range []string{": ", "=", " - ", " – ", " — ", "："} {
		label, _, _ = strings.Cut(label, separator)
	}
	if label == words {
		label = subjectOf(words)
	}
	if strings.Count(label, " ") > 6 || fold(label[len(startingTime(label)):]) == "" {
		return ""
	}
	return untagged(strings.TrimPrefix(label, "export "))
}

// subjectOf returns the "The limit" of "The limit is 5", where the value is one word.
func subjectOf(words string) string {
	for _, verb := range []string{" is ", " are "} {
		if subject, value, ok := strings.Cut(words, verb); ok && !strings.Contains(value, " ") {
			return subject
		}
	}
	return ""
}

func untagged(label string) string {
	if label = fold(label); slices.Contains(tags, label) {
		return ""
	}
	return label
}

// fold drops the case, spacing and punctuation of a text. Symbols such as ✅ carry meaning, and stay.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if !isWordRune(r) && !isSymbol(r) && r != '+' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func isSymbol(r rune) bool { return unicode.Is(unicode.So, r) }

// isRespelling reports whether two texts differ only in case and punctuation, and
// perhaps in one letter that was left out or two that were swapped.
func isRespelling(x, y string) bool {
	ticked := func(text string) string { return checkbox.FindString(unmark(text)) }
	a, b := []rune(fold(x)), []rune(fold(y))
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	slip := slices.Concat(a, b)
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (len(slip) <= 1 || swapped) && ticked(x) == ticked(y) &&
		!slices.ContainsFunc(slip, func(r rune) bool { return !unicode.Is(unicode.Latin, r) })
}
