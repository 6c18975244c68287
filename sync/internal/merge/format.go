package merge

import (
	"cmp"
	"strings"
)

const bom = "\ufeff"

// A format is what an editor decides about a file, apart from its text.
type format struct {
	bom          bool
	newline      string // the usual line ending; empty when there is no line ending
	unterminated bool
}

func formatOf(text string) format {
	body, hasBOM := strings.CutPrefix(text, bom)
	return format{hasBOM, newlineOf(body), body != "" && !strings.HasSuffix(body, "\n")}
}

func newlineOf(text string) string {
	switch all := strings.Count(text, "\n"); {
	case all == 0:
		return ""
	case 2*strings.Count(text, "\r\n") > all:
		return "\r\n"
	}
	return "\n"
}

func mergeFormats(base, ours, theirs string) format {
	o, a, b := formatOf(base), formatOf(ours), formatOf(theirs)
	was := cmp.Or(o.newline, "\n")
	return format{
		bom:          pick(o.bom, a.bom, b.bom),
		newline:      pick(was, cmp.Or(a.newline, was), cmp.Or(b.newline, was)),
		unterminated: pick(o.unterminated, a.unterminated, b.unterminated),
	}
}

// strip returns text as whole lines in f's line ending. Text that mostly has
// that ending already keeps its exceptions.
func (f format) strip(text string) string {
	text = strings.TrimPrefix(text, bom)
	if newlineOf(text) != f.newline {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", f.newline)
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += f.newline
	}
	return text
}

func (f format) apply(text string) string {
	if body, ok := strings.CutSuffix(text, f.newline); f.unterminated && ok {
		text = body
	} else if f.unterminated {
		text = strings.TrimSuffix(text, "\n")
	}
	if f.bom {
		return bom + text
	}
	return text
}
