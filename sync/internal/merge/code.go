package merge

import (
	"slices"
	"strings"
)

// mergeCode merges a code block by whole lines. The sides may change neighbouring
// lines, but not add in one place, since the order of commands matters.
func mergeCode(base, a, b string) (string, bool) {
	old := codeLines(base)
	edits, ok := interleave(editsOf(old, codeLines(a)), editsOf(old, codeLines(b)), func(x, y edit) bool {
		return x.end <= y.start && x.start < y.end
	})
	merged := strings.TrimSuffix(apply(old, edits), "\n")
	return merged, ok && every(tallies(codeLines, base, a, b, merged), tally.calledFor) &&
		every(tallies(codeNames, base, a, b, merged), tally.notDoubled)
}

func codeLines(text string) []string { return slices.Collect(strings.Lines(text + "\n")) }

// codeNames returns the settings and the commands of a code block, each with the line that it is indented under.
func codeNames(text string) (names []string) {
	_, inside, _ := strings.Cut(text, "\n")
	n := parse(inside)
	for i := range n {
		if label := n[i].labelled(); label != "" {
			names = append(names, n.sibling(i).parent+"\n"+label)
		} else if strings.ContainsFunc(n[i].key, isWordRune) {
			names = append(names, n.sibling(i).parent+"\n"+n[i].key)
		}
	}
	return names
}
