package merge

import "strings"

func (n note) findParents() {
	open := []int{none}
	for i := range n {
		for ; len(open) > 1 && !n.holds(open[len(open)-1], i); open = open[:len(open)-1] {
			n[open[len(open)-1]].last = i - 1
		}
		n[i].parent, n[i].last = open[len(open)-1], i
		open = append(open, i)
	}
}

// holds reports whether line i is under line p, given that all between are.
func (n note) holds(p, i int) bool {
	parent, l := &n[p], &n[i]
	switch {
	case l.kind == end || l.kind == edge:
		return false
	case parent.kind == edge:
		return p == 0
	case parent.kind == heading:
		return l.kind != heading || l.level > parent.level
	case l.kind == heading:
		return false
	case parent.kind == plain && strings.HasPrefix(parent.key, "<details"):
		return !strings.HasSuffix(n[i-1].key, "</details>")
	case l.level != parent.level:
		return l.level > parent.level
	case parent.kind == row:
		return l.kind == row && l.space == "" && n[i-1].kind == row && n[p+1].rule
	}
	return l.listed() && parent.leadsIn()
}

// leadsIn reports whether l introduces what comes next: it ends with a colon, or is all bold.
func (l *line) leadsIn() bool {
	bold := strings.HasPrefix(l.key, "**") && strings.HasSuffix(l.key, "**") && strings.Count(l.key, "**") == 2
	return (l.kind == plain || l.kind == field) && (bold || strings.HasSuffix(strings.TrimRight(l.key, "*_"), ":"))
}

// isTitle reports whether line i is a top-level heading that everything after it is under.
func (n note) isTitle(i int) bool {
	return n.kindAt(i) == heading && n[i].level == 1 && n[i].last == len(n)-2 && i == n.bodyStart()
}

// isTableHead reports whether line i is a table's header, or the dashes under it.
func (n note) isTableHead(i int) bool {
	return n[i].kind == row && (n[i].rule || n[i+1].rule && n[i].last > i)
}

// breaksAt reports whether line i cannot be in one paragraph or list with the line above.
func (n note) breaksAt(i int) bool {
	apart := func(k kind) bool { return k == heading || k == codeBlock || k == edge || k == end }
	return n[i].space != "" || apart(n[i].kind) || apart(n.kindAt(i-1))
}

const paragraphDepth = 7 // one more than the deepest heading

// depth is least for a line that opens a section, then for one that opens a
// paragraph, and then grows with indentation.
func (n note) depth(i int) int {
	l := &n[i]
	switch {
	case l.kind == edge || l.kind == end:
		return 0
	case l.kind == heading:
		return l.level
	case l.kind == field, l.level == 0 && n.breaksAt(i):
		return paragraphDepth + 2*l.level
	case l.kind == plain && l.level == 0 && n[i-1].isItem():
		return paragraphDepth + 2 // it is part of the item
	}
	return paragraphDepth + 1 + 2*l.level
}

// isProse reports whether line i is a sentence or a paragraph, and not a line of a log or a bare list.
func (n note) isProse(i int) bool {
	l := &n[i]
	return l.kind == plain && (endsSentence(l.key) || n.breaksAt(i) && n.breaksAt(i+1)) && !l.isLogLine()
}

func endsSentence(text string) bool {
	text = strings.TrimRight(text, "*_)\"'`")
	return len(strings.TrimRight(text, ".!?:。！？：")) < len(text)
}
