// Package links finds the links in notes, the notes that they lead to and come from, and those that a
// move breaks. It is pure.
package links

import (
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/lazy"
)

// A writtenLink is the name in a wiki link, or the decoded path in a Markdown link.
type writtenLink struct {
	target string
	wiki   bool
}

var (
	markdown = sync.OnceValue(newParser)
	wikiLink = lazy.Regexp(`\[\[[^\[\]\n]+\]\]`)
	remote   = lazy.Regexp(`^(?:[a-zA-Z][a-zA-Z\d+.-]*:|//)`)
)

// newParser knows footnotes, whose text would otherwise be taken for an address or for code.
func newParser() parser.Parser {
	p := goldmark.DefaultParser()
	p.AddOptions(parser.WithBlockParsers(util.Prioritized(extension.NewFootnoteBlockParser(), 999)))
	return p
}

// A Wiki link is [[name#heading|label]]. A file's name can have those signs too, so there are three ways to read it.
type Wiki struct {
	Whole      string // all that is between the brackets
	Unlabelled string // name#heading
	Name       string
}

// ParseWiki takes apart text that is one wiki link.
func ParseWiki(text string) (w Wiki, ok bool) {
	inner, opened := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(text), "!"), "[[")
	inner, closed := strings.CutSuffix(inner, "]]")
	unlabelled := before(inner, "|")
	return Wiki{strings.TrimSpace(inner), unlabelled, before(unlabelled, "#")}, opened && closed
}

func before(text, sign string) string {
	text, _, found := strings.Cut(text, sign)
	if found {
		text = strings.TrimSuffix(text, `\`) // in a table the bar is escaped
	}
	return strings.TrimSpace(text)
}

// parse returns the links that lead out of a note to other files. Front matter can hold wiki links.
func parse(whole string) (found []writtenLink) {
	if !hasLinkSigns(whole) {
		return nil
	}
	front, rest := note.Split(whole)
	found, prose := markdownLinks(inShortParagraphs(rest))
	for _, match := range wikiLink().FindAllString(front+"\n"+prose, -1) {
		if w, _ := ParseWiki(match); w.Name != "" {
			found = append(found, writtenLink{w.Name, true})
		}
	}
	return found
}

func hasLinkSigns(text string) bool {
	return strings.Contains(text, "](") || strings.Contains(text, "]:") || strings.Contains(text, "[[")
}

// markdownLinks also returns the source with its code blanked out.
func markdownLinks(source []byte) (found []writtenLink, prose string) {
	blanked := []byte(string(source))
	_ = ast.Walk(markdown().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		if path := pathOf(destination(n)); path != "" {
			found = append(found, writtenLink{target: path})
		}
		for _, segment := range code(n) {
			clear(blanked[segment.Start:segment.Stop])
		}
		return ast.WalkContinue, nil
	})
	return found, string(blanked)
}

func destination(n ast.Node) []byte {
	switch n := n.(type) {
	case *ast.Link:
		return n.Destination
	case *ast.Image:
		return n.Destination
	}
	return nil
}

func code(n ast.Node) []text.Segment {
	if n.Kind() == ast.KindCodeBlock || n.Kind() == ast.KindFencedCodeBlock {
		return n.Lines().Sliced(0, n.Lines().Len())
	}
	if words, ok := n.(*ast.Text); ok && n.Parent().Kind() == ast.KindCodeSpan {
		return []text.Segment{words.Segment}
	}
	return nil
}

// pathOf returns "" for a link to the web, or to a place in the same note.
func pathOf(destination []byte) string {
	path := unescaped(destination)
	if end := strings.IndexAny(path, "#?"); end >= 0 {
		path = path[:end]
	}
	if path == "" || remote().MatchString(path) {
		return ""
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		return decoded
	}
	return path
}

func unescaped(source []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(source))))
}
