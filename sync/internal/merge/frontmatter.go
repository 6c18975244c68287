package merge

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

var fieldName = regexp.MustCompile(`^\s*([\pL\pN_"'][^:]*):(?:\s|$)`)

// frontMatterEnd returns the index of the line that closes the front matter, or
// none. It need not be valid YAML, since much that agents write is not.
func frontMatterEnd(raw []string) int {
	isEdge := func(text string) bool { return trimEnd(text) == "---" }
	if len(raw) == 0 || !isEdge(raw[0]) {
		return none
	}
	closing := 1 + slices.IndexFunc(raw[1:], isEdge)
	if !slices.ContainsFunc(raw[:closing], fieldName.MatchString) {
		return none
	}
	return closing
}

// parseFrontMatter reads line i of the front matter. No other line has the keys
// of its edges, so that they never match a rule in the body.
func parseFrontMatter(text string, i, closing int) line {
	l := parseLine(text)
	switch name := fieldName.FindStringSubmatch(l.key); {
	case i == 0:
		l.kind, l.key = edge, "\x00open"
	case i == closing:
		l.kind, l.key = edge, "\x00close"
	case l.kind == heading:
		l.kind, l.level = plain, 0
	case l.kind == plain && name != nil:
		l.kind, l.label = field, name[1]
	}
	return l
}

// bodyStart returns the index of the first line after the front matter.
func (n note) bodyStart() int {
	if n[0].kind != edge {
		return 0
	}
	return n[0].last + 2
}

func (n note) validFrontMatter() bool {
	return n[0].kind != edge || yaml.Unmarshal([]byte(n[1:n[0].last+1].String()), new(yaml.Node)) == nil
}
