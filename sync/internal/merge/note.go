package merge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ohmem/sync/fence"
)

type kind uint8

const (
	plain kind = iota
	bullet
	step // an item of a numbered list
	row
	heading
	codeBlock // a whole fenced one, or an HTML comment of several lines
	edge      // the line that opens or closes front matter
	field     // a key of front matter
	end       // stands after the last line, and has no text
)

const none = -1

// A line is the unit of merging. A code block counts as one, so that nothing is
// woven into it, and blank lines belong to the line below them.
type line struct {
	space   string // the blank lines above it
	text    string // as written, with its ending
	key     string // what it says, without ending, trailing space, table padding or step number
	label   string // a field's name or a row's first cell
	kind    kind
	rule    bool // the row of dashes under a table's header
	cells   int
	ordinal int // a step's number
	level   int // a heading's level, or else the indentation
	parent  int // the heading, item, table header or lead-in that it is under
	last    int // the last line that is under it, or itself
	number  int // its line number in the file
	id      id
}

func (l *line) isItem() bool { return l.kind == bullet || l.kind == step }

func (l *line) listed() bool { return l.isItem() || l.kind == row }

// A note is its lines, and then one of the kind end.
type note []line

func (n note) String() string {
	var b strings.Builder
	for i := range n {
		b.WriteString(n[i].space)
		b.WriteString(n[i].text)
	}
	return b.String()
}

// kindAt gives the kind end to everything outside the note.
func (n note) kindAt(i int) kind {
	if i < 0 || i >= len(n) {
		return end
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
	n, closing, written := make(note, 0, len(raw)+1), frontMatterEnd(raw), 0
	for i := 0; i < len(raw); i++ {
		if trimEnd(raw[i]) == "" {
			continue
		}
		l, length := parseLine(raw[i]), 1
		if i <= closing {
			l = parseFrontMatter(raw[i], i, closing)
		} else {
			length = l.extend(raw[i:], i > written || i == closing+1)
		}
		l.space, l.number = strings.Join(raw[written:i], ""), i+1
		n, written = append(n, l), i+length
		i = written - 1
	}
	n = append(n, line{space: strings.Join(raw[written:], ""), key: "\x00end", kind: end})
	n.findParents()
	return n
}

var (
	headingMark = regexp.MustCompile(`^#{1,6}(?:[ \t]|$)`)
	itemMark    = regexp.MustCompile(`^(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)`)
)

func trimEnd(s string) string { return strings.TrimRight(s, " \t\r\n") }

// parseLine reads a line that is not blank.
func parseLine(text string) line {
	l := line{text: text, key: trimEnd(text), kind: plain}
	body := strings.TrimLeft(l.key, " \t")
	indent := l.key[:len(l.key)-len(body)]
	l.level = len(indent) + 3*strings.Count(indent, "\t")
	switch {
	case l.key[0] == '#' && headingMark.MatchString(body):
		l.kind, l.level = heading, len(body)-len(strings.TrimLeft(body, "#"))
	case body[0] == '|':
		l.readRow(indent, body)
	case body[0] > '9' || !itemMark.MatchString(body):
	case body[0] < '0':
		l.kind = bullet
	default:
		rest := strings.TrimLeft(body, digits)
		l.ordinal, _ = strconv.Atoi(body[:len(body)-len(rest)]) // itemMark allows only what fits
		l.kind, l.key = step, indent+"\x00"+rest
	}
	return l
}

const digits = "0123456789"

// extend takes in the rest of the code block, comment or underlined heading
// that l begins, and returns how many lines of raw it then holds.
func (l *line) extend(raw []string, opensParagraph bool) int {
	length := max(fenceLength(raw), commentLength(raw))
	if length > 0 {
		l.kind = codeBlock
	} else if level := underline(raw); level > 0 && opensParagraph && l.kind == plain && l.level == 0 {
		l.kind, l.level, length = heading, level, 2
	} else {
		return 1
	}
	l.text = strings.Join(raw[:length], "")
	l.key = trimEnd(strings.ReplaceAll(l.text, "\r\n", "\n"))
	return length
}

// fenceLength counts the lines of the code block that raw starts with, if any.
func fenceLength(raw []string) int {
	const quoting = " \t>"
	mark := fence.OpenedBy(strings.TrimLeft(raw[0], quoting))
	if mark == "" {
		return 0
	}
	return lengthUntil(raw, func(text string) bool { return mark.ClosedBy(strings.TrimLeft(text, quoting)) })
}

func commentLength(raw []string) int {
	closes := func(text string) bool { return strings.Contains(text, "-->") }
	if !strings.HasPrefix(strings.TrimLeft(raw[0], " \t"), "<!--") || closes(raw[0]) {
		return 0
	}
	return lengthUntil(raw, closes)
}

// lengthUntil takes a block that is never closed to reach the end, as Markdown does.
func lengthUntil(raw []string, closes func(string) bool) int {
	if i := slices.IndexFunc(raw[1:], closes); i >= 0 {
		return i + 2
	}
	return len(raw)
}

// underline returns the level of heading that the second line of raw makes of the first, or 0.
func underline(raw []string) int {
	if len(raw) < 2 || !strings.ContainsFunc(raw[0], isWordRune) {
		return 0
	}
	for level, mark := range []string{"===", "---"} {
		if strings.HasPrefix(raw[1], mark) && strings.Trim(trimEnd(raw[1]), mark) == "" {
			return level + 1
		}
	}
	return 0
}
