package page

import (
	"fmt"
	"html"
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"ohmem/cmd/internal/plugin"
)

// links renders everything that has a destination. An image becomes a link to it.
type links struct {
	document plugin.Document
	href     func(plugin.Target) string
}

func (l links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink, kindWikiLink} {
		r.Register(kind, l.render)
	}
}

func (l links) render(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	to, label := l.describe(node, source)
	if within(node.Parent(), ast.KindLink) { // a browser would end the outer link here
		to = ""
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

// describe returns where a node leads, and the text that comes before its children.
func (l links) describe(node ast.Node, source []byte) (to, label string) {
	switch n := node.(type) {
	case *ast.Link:
		return l.destination(string(util.URLEscape(n.Destination, true))), ""
	case *ast.Image:
		return l.destination(string(util.URLEscape(n.Destination, true))), "Image: "
	case *ast.AutoLink:
		if n.AutoLinkType == ast.AutoLinkURL {
			to = l.destination(string(n.URL(source)))
		}
		return to, string(n.Label(source))
	case *wikiLink:
		return n.to, n.label
	}
	return "", ""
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
		return fragment(u.Fragment)
	}
	switch place := l.place(u.Path); {
	case !strings.HasPrefix(place+"/", "../"):
		return l.toDocument("path", place, u.Fragment)
	case strings.EqualFold(path.Ext(place), ".md"): // it may have been written before the notes were gathered here
		return l.toDocument("name", path.Base(place), u.Fragment)
	}
	return ""
}

// place returns where a path leads from the document. One that starts with a slash leads from the top.
func (l links) place(target string) string {
	if path.IsAbs(target) {
		return path.Join(".", target)
	}
	return path.Join(path.Dir(l.document.Path), target)
}

// toDocument returns "" if the document has no view for its links to lead to.
func (l links) toDocument(param, value, heading string) string {
	if l.document.Links == nil {
		return ""
	}
	address := l.href(l.document.Links.With(param, value).With("from", l.document.Path))
	return address + strings.TrimSuffix(fragment(heading), "#")
}
