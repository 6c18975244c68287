package page

import (
	"html"
	"html/template"
	"iter"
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
	l := links{d, href}
	err := goldmark.New(
		goldmark.WithParser(parserWithoutHTML()),
		goldmark.WithParserOptions(
			parser.WithInlineParsers(util.Prioritized(wikiParser{l}, 150)), // before the parser of other links
			parser.WithASTTransformers(util.Prioritized(headingIDs{}, 100)),
		),
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.TaskList, extension.Linkify, footnotes{},
		),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(l, 0))),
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
	)
}

// descendants yields the nodes of one type at or below root, in the order of the text.
func descendants[T ast.Node](root ast.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if n, ok := node.(T); ok && entering && !yield(n) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}

// within reports whether a node, or any above it, is of a kind.
func within(node ast.Node, kind ast.NodeKind) bool {
	for node != nil && node.Kind() != kind {
		node = node.Parent()
	}
	return node != nil
}
