package page

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/text/unicode/norm"
)

// headingID spells a heading as GitHub does, and leaves an id as it is, so a link may give either.
// It has no _ at the start, where the page's own ids have one, and no colon, which footnotes' ids have.
func headingID(heading string) string {
	id := strings.Map(func(r rune) rune {
		switch {
		case r == '-', unicode.IsSpace(r):
			return '-'
		case unicode.Is(unicode.Variation_Selector, r): // what is left of an emoji, which nobody types
			return -1
		case unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number, unicode.Pc):
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(strings.TrimSpace(heading)))
	return strings.TrimLeft(id, "_")
}

// fragment is the end of an address that leads to a heading.
func fragment(heading string) string { return "#" + url.PathEscape(headingID(heading)) }

// headingIDs names headings by the words that they show. goldmark's own ids keep only ASCII, and are
// made from the source, with the addresses of any links in it.
type headingIDs struct{}

func (headingIDs) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	taken := takenIDs{}
	for heading := range descendants[*ast.Heading](document) {
		if id := headingID(shownText(heading, reader.Source())); id != "" {
			heading.SetAttributeString("id", []byte(taken.claim(id)))
		}
	}
}

// takenIDs counts how often each id has been asked for.
type takenIDs map[string]int

func (t takenIDs) claim(wanted string) string {
	id := wanted
	for t[id] > 0 {
		id = wanted + "-" + strconv.Itoa(t[wanted])
		t[wanted]++
	}
	t[id]++
	return id
}

func shownText(heading ast.Node, source []byte) string {
	var shown strings.Builder
	for node := range descendants[ast.Node](heading) {
		switch n := node.(type) {
		case *ast.Text:
			shown.WriteString(decoded(n, source))
		case *ast.AutoLink:
			shown.Write(n.Label(source))
		case *wikiLink:
			shown.WriteString(n.label)
		}
	}
	return shown.String()
}

func decoded(n *ast.Text, source []byte) string {
	words := string(n.Value(source))
	if !n.IsRaw() {
		words = string(util.ResolveEntityNames(util.ResolveNumericReferences([]byte(words))))
	}
	if n.SoftLineBreak() {
		words += " "
	}
	return words
}
