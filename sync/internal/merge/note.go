package merge

import (
	"regexp"
	"slices"
	"strings"

	"ohmem/sync/fence"
)

type kind uint8

const (
	blank kind = iota
	plain
	bullet
	step // an item of a numbered list
	row
	heading
	codeBlock // a whole fenced one
	edge      // the line that opens or closes front matter
	field     // a key of front matter
)

const none = -1

// A line is the unit of merging. A fenced code block counts as one line, so
// nothing is ever merged inside it.
type line struct {
	text   string // as written, with its ending
	key    string // what it says, without ending, trailing space or table padding
	label  string // a field's name or a row's first cell
	kind   kind
	rule   bool // the row of dashes under a table's header
	cells  int
	level  int // a heading's level, or else the indentation
	parent int // the heading, item, table header or lead-in that it is under
	number int
	id     id
}

func (l *line) listed() bool { return l.kind == bullet || l.kind == step || l.kind == row }

type note []line

func (n note) String() string {
	var b strings.Builder
	for i := range n {
		b.WriteString(n[i].text)
	}
	return b.String()
}

// kindAt takes the space around a note to be blank.
func (n note) kindAt(i int) kind {
	if i < 0 || i >= len(n) {
		return blank
	}
	return n[i].kind
}

func (n note) counts() map[string]int {
	counts := make(map[string]int, len(n))
	for i := range n {
		counts[n[i].key]++
	}
	return counts
}

func parse(text string) note {
	raw := slices.Collect(strings.Lines(text))
	n := append(make(note, 0, len(raw)), parseFrontMatter(raw)...)
	for i := len(n); i < len(raw); {
		l, length := parseLine(raw[i]), fenceLength(raw[i:])
		if length > 0 {
			l.kind, l.text = codeBlock, strings.Join(raw[i:i+length], "")
			l.key = trimEnd(strings.ReplaceAll(l.text, "\r\n", "\n"))
		}
		l.number = i + 1
		n = append(n, l)
		i += max(length, 1)
	}
	n.findParents()
	return n
}

var (
	headingMark = regexp.MustCompile(`^#{1,6}(?:[ \t]|$)`)
	itemMark    = regexp.MustCompile(`^(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)`)
)

func trimEnd(s string) string { return strings.TrimRight(s, " \t\r\n") }

func parseLine(text string) line {
	l := line{text: text, key: trimEnd(text), kind: plain}
	body := strings.TrimLeft(l.key, " \t")
	indent := l.key[:len(l.key)-len(body)]
	l.level = len(indent) + 3*strings.Count(indent, "\t")
	switch {
	case body == "":
		l.kind = blank
	case l.key[0] == '#' && headingMark.MatchString(body):
		l.kind, l.level = heading, len(body)-len(strings.TrimLeft(body, "#"))
	case body[0] == '|':
		l.readRow(indent, body)
	case body[0] <= '9' && itemMark.MatchString(body):
		l.kind = bullet
		if body[0] >= '0' {
			l.kind = step
		}
	}
	return l
}

// fenceLength counts the lines of the code block that raw starts with, if any.
func fenceLength(raw []string) int {
	const quoting = " \t>"
	mark := fence.OpenedBy(strings.TrimLeft(raw[0], quoting))
	if mark == "" {
		return 0
	}
	for i, text := range raw[1:] {
		if mark.ClosedBy(strings.TrimLeft(text, quoting)) {
			return i + 2
		}
	}
	return len(raw)
}

func (n note) findParents() {
	open := []int{none}
	for i := range n {
		for n[i].kind != blank && len(open) > 1 && !n.holds(open[len(open)-1], i) {
			open = open[:len(open)-1]
		}
		n[i].parent = open[len(open)-1]
		if n[i].kind != blank {
			open = append(open, i)
		}
	}
}

// holds reports whether line i is under line p, given that all between are.
func (n note) holds(p, i int) bool {
	parent, l := &n[p], &n[i]
	switch {
	case parent.kind == edge:
		return p == 0 && l.kind != edge
	case parent.kind == heading:
		return l.kind != heading || l.level > parent.level
	case l.kind == heading || l.kind == edge:
		return false
	case l.level != parent.level:
		return l.level > parent.level
	case parent.kind == row:
		return l.kind == row && n[i-1].kind == row && n[p+1].rule
	}
	leadsIn := parent.kind == plain || parent.kind == field
	return leadsIn && l.listed() && strings.HasSuffix(strings.TrimRight(parent.key, "*_"), ":")
}
