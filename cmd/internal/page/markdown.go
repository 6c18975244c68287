package page

import (
	"fmt"
	"html"
	"html/template"
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"ohmem/cmd/internal/plugin"
)

// longestRendered bounds the parser, whose time grows with the square of some input.
const longestRendered = 64 << 10

// markdown renders a document so that nothing in it can run or be loaded.
func markdown(d plugin.Document, href func(plugin.Target) string) (template.HTML, error) {
	if len(d.Markdown) > longestRendered {
		return template.HTML(`<p class="lead">This is too long to format, so it is shown as it was written.</p>` +
			`<pre class="source">` + html.EscapeString(d.Markdown) + "</pre>"), nil
	}
	var out strings.Builder
	err := goldmark.New(
		goldmark.WithParser(parserWithoutHTML()),
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.TaskList, extension.Linkify,
		),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(links{d, href}, 0))),
	).Convert([]byte(d.Markdown), &out)
	return template.HTML(out.String()), err
}

// parserWithoutHTML leaves tags as text. Dropping them, as is usual, would hide
// the <placeholders> that notes are full of, and comments that an agent reads.
func parserWithoutHTML() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewEmphasisParser(), 500),
		),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithAutoHeadingID(),
	)
}

// links renders everything that has a destination. An image becomes a link to it.
type links struct {
	document plugin.Document
	href     func(plugin.Target) string
}

func (l links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, l.render)
	}
}

func (l links) render(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var to, label string
	switch n := node.(type) {
	case *ast.Link:
		to = l.destination(string(util.URLEscape(n.Destination, true)))
	case *ast.Image:
		label = "Image: "
		if n.Parent().Kind() != ast.KindLink {
			to = l.destination(string(util.URLEscape(n.Destination, true)))
		}
	case *ast.AutoLink:
		label = string(n.Label(source))
		if n.AutoLinkType == ast.AutoLinkURL {
			to = l.destination(string(n.URL(source)))
		}
	}
	switch {
	case entering && to != "":
		fmt.Fprintf(w, `<a href="%s" rel="noreferrer">%s`, html.EscapeString(to), html.EscapeString(label))
	case entering:
		fmt.Fprint(w, html.EscapeString(label))
	case to != "":
		fmt.Fprint(w, "</a>")
	}
	return ast.WalkContinue, nil
}

// destination returns where a link may lead: the web, mail, a heading or
// another document. For anything else it returns "".
func (l links) destination(raw string) string {
	u, err := url.Parse(raw)
	switch {
	case err != nil:
		return ""
	case (u.Scheme == "http" || u.Scheme == "https") && u.Host != "", u.Scheme == "mailto":
		return u.String()
	case u.Scheme != "" || u.Host != "":
		return ""
	case u.Path == "":
		return "#" + u.EscapedFragment()
	}
	place := path.Join(path.Dir(l.document.Path), u.Path)
	if l.document.Links == nil || path.IsAbs(u.Path) || strings.HasPrefix(place, "..") {
		return ""
	}
	return l.href(l.document.Links.With("path", place))
}
