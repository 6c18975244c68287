package page

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// A wikiLink is [[name#heading|label]], with or without the ! that embeds a note in some editors.
type wikiLink struct {
	ast.BaseInline
	to, label string
}

var kindWikiLink = ast.NewNodeKind("WikiLink")

func (*wikiLink) Kind() ast.NodeKind { return kindWikiLink }

func (n *wikiLink) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// wikiParser leaves a wiki link that can lead nowhere as it was written.
type wikiParser struct{ links links }

func (wikiParser) Trigger() []byte { return []byte("![") }

func (p wikiParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	inner, rest, ok := cutWikiLink(line)
	if !ok {
		return nil
	}
	target, label, _ := strings.Cut(strings.ReplaceAll(inner, `\|`, "|"), "|") // in a table the bar is escaped
	to := p.destination(target)
	if to == "" {
		return nil
	}
	block.Advance(len(line) - len(rest))
	return &wikiLink{to: to, label: cmp.Or(strings.TrimSpace(label), strings.Trim(target, "# \t"))}
}

// destination takes the last heading of name#chapter#section, since that is the one meant.
func (p wikiParser) destination(target string) string {
	name, headings, _ := strings.Cut(target, "#")
	heading := strings.TrimSpace(headings[strings.LastIndex(headings, "#")+1:])
	if name = strings.TrimSpace(name); name != "" {
		return p.links.toDocument("name", name, heading)
	}
	return strings.TrimSuffix(fragment(heading), "#")
}

// cutWikiLink returns what is between the brackets that a line starts with, and what follows them.
func cutWikiLink(line []byte) (inner string, rest []byte, ok bool) {
	line, opened := bytes.CutPrefix(bytes.TrimPrefix(line, []byte("!")), []byte("[["))
	if !opened {
		return "", nil, false
	}
	end := max(bytes.IndexAny(line, "[]"), 0)
	rest, closed := bytes.CutPrefix(line[end:], []byte("]]"))
	endsInCode := bytes.Count(line[:end], []byte("`"))%2 == 1
	return string(line[:end]), rest, closed && !endsInCode && !startsWithDestination(rest)
}

// startsWithDestination tells the citation [[1]](https://example.com) from [[a-note]](and an aside).
func startsWithDestination(rest []byte) bool {
	if !bytes.HasPrefix(rest, []byte("(")) {
		return false
	}
	end := bytes.IndexAny(rest, ") ")
	return end > 0 && (rest[end] == ')' || bytes.HasPrefix(rest[end:], []byte(` "`)))
}
