package page

import (
	"slices"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// footnotes are goldmark's, but those that nothing refers to are shown too, since an agent reads them.
type footnotes struct{}

func (footnotes) Extend(m goldmark.Markdown) {
	m.Parser().AddOptions(
		parser.WithBlockParsers(util.Prioritized(flatFootnotes{extension.NewFootnoteBlockParser()}, 999)),
		parser.WithInlineParsers(util.Prioritized(extension.NewFootnoteParser(), 101)),
		parser.WithASTTransformers(
			util.Prioritized(transformer(numberUnusedFootnotes), 1),
			util.Prioritized(extension.NewFootnoteASTTransformer(), 2), // drops those without a number
			util.Prioritized(transformer(dropUnusedWaysBack), 3),
		),
	)
	m.Renderer().AddOptions(renderer.WithNodeRenderers(util.Prioritized(extension.NewFootnoteHTMLRenderer(), 500)))
}

// flatFootnotes starts no footnote inside another, for which goldmark would lose the text of them all.
type flatFootnotes struct{ parser.BlockParser }

func (f flatFootnotes) Open(parent ast.Node, reader text.Reader, c parser.Context) (ast.Node, parser.State) {
	if within(parent, extended.KindFootnote) {
		return nil, parser.NoChildren
	}
	return f.BlockParser.Open(parent, reader, c)
}

type transformer func(*ast.Document)

func (t transformer) Transform(document *ast.Document, _ text.Reader, _ parser.Context) { t(document) }

func numberUnusedFootnotes(document *ast.Document) {
	for list := range descendants[*extended.FootnoteList](document) {
		for footnote := range descendants[*extended.Footnote](list) {
			if footnote.Index < 0 {
				list.Count++
				footnote.Index = list.Count
			}
		}
	}
}

func dropUnusedWaysBack(document *ast.Document) {
	for _, back := range slices.Collect(descendants[*extended.FootnoteBacklink](document)) {
		if back.RefCount == 0 {
			back.Parent().RemoveChild(back.Parent(), back)
		}
	}
}
