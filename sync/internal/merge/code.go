package merge

import (
	"slices"
	"strings"
)

// mergeCode merges a code block by whole lines. The sides may change neighbouring
// lines. Since the order of commands matters, they may not add in one place, nor
// beside a line that the other took away, which may only have moved.
func mergeCode(base, a, b string) (string, bool) {
	old := codeLines(base)
	edits, ok := interleave(editsOf(old, codeLines(a)), editsOf(old, codeLines(b)), func(x, y edit) bool {
		return x.end < y.start || x.end == y.start && x.start < y.end && len(x.with) > 0 && len(y.with) > 0
	})
	merged := strings.TrimSuffix(apply(old, edits), "\n")
	return merged, ok && every(tallies(codeLines, base, a, b, merged), tally.calledFor) &&
		every(tallies(codeNames, base, a, b, merged), tally.notDoubled)
}

func codeLines(text string) []string { return slices.Collect(strings.Lines(text + "\n")) }

// codeNames returns the settings and the commands of a code block, each with the line that it is indented under.
func codeNames(text string) (names []string) {
	isComment := func(text string) bool { return strings.HasPrefix(text, "#") } // which would read as a heading
	n := parse(strings.Join(slices.DeleteFunc(codeLines(text)[1:], isComment), ""))
	for i := range n {
		if label := n[i].labelled(); label != "" {
			names = append(names, n.sibling(i).parent+"\n"+label)
		} else if strings.ContainsFunc(n[i].key, isWordRune) {
			names = append(names, n.sibling(i).parent+"\n"+n[i].key)
		}
	}
	return names
}
