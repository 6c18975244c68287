package merge

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

var fieldName = regexp.MustCompile(`^\s*([\pL\pN_"'][^:]*):(?:\s|$)`)

// parseFrontMatter returns the front matter that raw starts with, if any. It
// need not be valid YAML, since much that agents write is not.
func parseFrontMatter(raw []string) note {
	isEdge := func(text string) bool { return trimEnd(text) == "---" }
	if len(raw) == 0 || !isEdge(raw[0]) {
		return nil
	}
	last := 1 + slices.IndexFunc(raw[1:], isEdge)
	n := make(note, last+1)
	for i := range n {
		n[i] = parseField(raw[i])
		n[i].number = i + 1
	}
	if !slices.ContainsFunc(n, func(l line) bool { return l.kind == field }) {
		return nil
	}
	// No other line has these keys, so an edge never matches a rule in the body.
	n[0].kind, n[0].key = edge, "\x00open"
	n[last].kind, n[last].key = edge, "\x00close"
	return n
}

func parseField(text string) line {
	l := parseLine(text)
	if l.kind == heading {
		l.kind, l.level = plain, 0
	} else if name := fieldName.FindStringSubmatch(l.key); name != nil && l.kind == plain {
		l.kind, l.label = field, name[1]
	}
	return l
}

// frontMatter returns the lines between the edges.
func (n note) frontMatter() note {
	if n.kindAt(0) != edge {
		return nil
	}
	return n[1 : 1+slices.IndexFunc(n[1:], func(l line) bool { return l.kind == edge })]
}

func (n note) validFrontMatter() bool {
	return yaml.Unmarshal([]byte(n.frontMatter().String()), new(yaml.Node)) == nil
}

func (n note) stamp() *line {
	fields := n.frontMatter()
	for i := range fields {
		if fields[i].kind == field && fields[i].label == "modified" {
			return &fields[i]
		}
	}
	return nil
}

// settleStamp gives both sides the greater stamp when each wrote its own.
func settleStamp(base, ours, theirs note) {
	o, a, b := base.stamp(), ours.stamp(), theirs.stamp()
	if a == nil || b == nil || a.level != b.level || o != nil && (o.key == a.key || o.key == b.key) {
		return
	}
	if compareStamps(stampValue(a), stampValue(b)) < 0 {
		a, b = b, a
	}
	b.text, b.key = a.text, a.key
}

func stampValue(l *line) string {
	_, value, _ := strings.Cut(l.key, ":")
	return strings.Trim(value, " \t\"'")
}

func compareStamps(a, b string) int {
	x, errX := time.Parse(time.RFC3339, a)
	y, errY := time.Parse(time.RFC3339, b)
	if errX == nil && errY == nil {
		return x.Compare(y)
	}
	i, errI := strconv.ParseFloat(a, 64)
	j, errJ := strconv.ParseFloat(b, 64)
	if errI == nil && errJ == nil {
		return cmp.Compare(i, j)
	}
	return strings.Compare(a, b)
}
