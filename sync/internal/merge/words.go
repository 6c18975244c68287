package merge

import (
	"regexp"
	"strings"
)

// A token is a word, a bar or half a checkbox, with the space before it. Only
// space ends a word, so dates, versions and paths change whole or not at all.
var token = regexp.MustCompile(`^\s*[-*+] \[[ xX]|\s*(?:\||[^\s|]+)|\s+`)

func tokens(text string) []string { return token.FindAllString(text, -1) }

// longestLine bounds what is merged by word; more is data rather than prose.
const longestLine = 64 << 10

// mergeWords merges edits that have an untouched word between them. Touching
// edits are refused: "5 minutes" made "10 minutes" and "5 seconds" is not
// "10 seconds". So is a rewrite, whose remaining words are there by chance, and
// a word that one side moved and the other deleted, or that both added.
func mergeWords(base, a, b string) (string, bool) {
	if max(len(base), len(a), len(b)) > longestLine {
		return "", false
	}
	if words := bagOf(base); min(words.likeness(bagOf(a)), words.likeness(bagOf(b))) < alike {
		return "", false
	}
	old := tokens(base)
	edits, ok := interleave(editsOf(old, tokens(a)), editsOf(old, tokens(b)), func(x, y edit) bool { return x.end < y.start })
	merged := apply(old, edits)
	counts := tallies(strings.Fields, base, a, b, merged)
	return merged, ok && every(counts, tally.calledFor) && every(counts, tally.notDoubled)
}
