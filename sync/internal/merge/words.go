package merge

import (
	"regexp"
	"slices"
	"strings"
)

// A token is a word, a bar or half a checkbox, with the space before it. Only
// space ends a word, so dates, versions and paths change whole or not at all.
var token = regexp.MustCompile(`^\s*[-*+] \[[ xX]|\s*(?:\||[^\s|]+)|\s+`)

// An edit replaces the tokens from start to end.
type edit struct {
	start, end int
	with       []string
}

func (e edit) equal(f edit) bool {
	return e.start == f.start && e.end == f.end && slices.Equal(e.with, f.with)
}

// extends reports whether e inserts what f does, and then more.
func (e edit) extends(f edit) bool {
	return e.start == e.end && len(e.with) > len(f.with) && f.equal(edit{e.start, e.end, e.with[:len(f.with)]})
}

func editsOf(base []string, text string) []edit {
	tokens, work := token.FindAllString(text, -1), budget(256*len(base)+len(text))
	var edits []edit
	for _, s := range spansBetween(diff(base, tokens, &work), span{0, len(base), 0, len(tokens)}) {
		if s.iEnd-s.i != s.jEnd-s.j {
			edits = append(edits, edit{s.i, s.iEnd, tokens[s.j:s.jEnd]})
			continue
		}
		for k := range s.iEnd - s.i {
			edits = append(edits, edit{s.i + k, s.i + k + 1, tokens[s.j+k : s.j+k+1]})
		}
	}
	return edits
}

// longestLine bounds what is merged by word; more is data rather than prose.
const longestLine = 64 << 10

// mergeWords merges edits that have an untouched word between them. Touching
// edits are refused: "5 minutes" made "10 minutes" and "5 seconds" is not
// "10 seconds". So is a rewrite, whose remaining words are there by chance.
func mergeWords(base, a, b string) (string, bool) {
	if max(len(base), len(a), len(b)) > longestLine {
		return "", false
	}
	if words := bagOf(base); min(words.likeness(bagOf(a)), words.likeness(bagOf(b))) < alike {
		return "", false
	}
	tokens := token.FindAllString(base, -1)
	edits, ok := interleave(editsOf(tokens, a), editsOf(tokens, b))
	if !ok {
		return "", false
	}
	var out []string
	done := 0
	for _, e := range edits {
		out, done = append(append(out, tokens[done:e.start]...), e.with...), e.end
	}
	merged := strings.Join(append(out, tokens[done:]...), "")
	return merged, keepsCounts(base, a, b, merged)
}

func interleave(a, b []edit) (edits []edit, ok bool) {
	for len(a) > 0 && len(b) > 0 {
		switch x, y := a[0], b[0]; {
		case x.equal(y), x.extends(y):
			edits, a, b = append(edits, x), a[1:], b[1:]
		case y.extends(x):
			edits, a, b = append(edits, y), a[1:], b[1:]
		case x.end < y.start:
			edits, a = append(edits, x), a[1:]
		case y.end < x.start:
			edits, b = append(edits, y), b[1:]
		default:
			return nil, false
		}
	}
	return slices.Concat(edits, a, b), true
}

// keepsCounts catches a word that one side moved and the other deleted, and a
// word that both added in different places.
func keepsCounts(base, a, b, merged string) bool {
	counts := map[string]tally{}
	for version, text := range []string{base, a, b, merged} {
		for _, word := range strings.Fields(text) {
			t := counts[word]
			t[version]++
			counts[word] = t
		}
	}
	for _, t := range counts {
		if !t.calledFor() || t[inBase] == 0 && t[inMerged] > max(t[inA], t[inB]) {
			return false
		}
	}
	return true
}
