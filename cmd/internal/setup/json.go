package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/lazy"
)

// A document is a JSON settings file that is edited by splicing its text, so that order, spacing,
// comments and line endings all stay. After an error, further edits do nothing.
type document struct {
	text string
	err  error

	blanked struct{ text, code string } // the latest result of code, since Claude Code's file may be large
}

// A path leads to a value through objects' keys and arrays' indexes.
type path []string

func (p path) and(more ...string) path { return slices.Concat(p, more) }

// editJSON makes an edit of change. A file that it leaves with nothing in it is removed.
func editJSON(file string, change func(*document)) edit {
	return edit{file, func(old string) (string, error) {
		d := document{text: old}
		if strings.TrimSpace(d.code()) == "" {
			d.text = strings.TrimLeft(old+"\n", "\n") + "{}\n"
		}
		start := d.text
		if err := d.check(); err != nil {
			return "", err
		}
		change(&d)
		switch {
		case d.err != nil || d.text == start:
			return old, d.err
		case strings.TrimSpace(d.text) == "{}":
			return "", nil
		}
		return d.text, d.check()
	}}
}

var stringOrComment = lazy.Regexp(`(?s)^\x{FEFF}|"(?:[^"\\\n]|\\.)*"|//[^\r\n]*|/\*.*?\*/`)

// code is the text with its comments and byte order mark blanked out.
func (d *document) code() string {
	if d.blanked.text != d.text {
		d.blanked.text, d.blanked.code = d.text, stringOrComment().ReplaceAllStringFunc(d.text, blankComment)
	}
	return d.blanked.code
}

func blankComment(s string) string {
	if s[0] == '"' {
		return s
	}
	return strings.Repeat(" ", len(s))
}

func (d *document) check() error {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.code()), new(json.RawMessage))); ok {
		return fmt.Errorf("line %d: %w", 1+strings.Count(d.text[:max(syntax.Offset-1, 0)], "\n"), syntax)
	}
	if !d.get(nil).isObject() {
		return errors.New("the settings are not a JSON object")
	}
	return nil
}

func (d *document) get(p path) value {
	code := strings.TrimRight(d.code(), " \t\r\n")
	raw := strings.TrimLeft(code, " \t\r\n")
	v := value{offset: len(code) - len(raw), raw: raw}
	for _, name := range p {
		v = v.member(name)
	}
	return v
}

func (d *document) splice(from, to int, text string) {
	if d.err == nil {
		d.text = d.text[:from] + endedLike(d.text, text) + d.text[to:]
	}
}

// set gives an object's member a JSON value, making the objects that lead to it.
func (d *document) set(p path, raw string) {
	parent, name := p[:len(p)-1], p[len(p)-1]
	switch old, within := d.get(p), d.get(parent); {
	case old.exists():
		d.splice(old.offset, old.end(), d.layout(raw, old.offset, strings.Contains(within.raw, "\n")))
	case within.isNull():
		d.set(parent, "{"+quote(name)+":"+raw+"}")
	case within.isObject():
		d.insert(within, quote(name)+": ", raw)
	default:
		d.err = fmt.Errorf("%s is not an object", strings.Join(parent, "."))
	}
}

// push adds a JSON value to an array, making it if need be.
func (d *document) push(p path, raw string) {
	switch list := d.get(p); {
	case list.isNull():
		d.set(p, "["+raw+"]")
	case list.isArray():
		d.insert(list, "", raw)
	default:
		d.err = fmt.Errorf("%s is not a list", strings.Join(p, "."))
	}
}

// insert adds a last member, laid out like the others.
func (d *document) insert(into value, label, raw string) {
	closing, all := into.end()-1, into.members()
	at := len(strings.TrimRight(d.text[:closing], " \t\r\n"))
	if len(all) > 0 && !strings.Contains(into.raw, "\n") {
		d.splice(at, at, ", "+label+raw)
		return
	}
	outer := d.margin(into.offset)
	margin := outer + d.unit()
	if len(all) > 0 && strings.Contains(d.text[into.offset:all[0].start], "\n") {
		margin = d.margin(all[0].start)
	}
	text := "\n" + margin + label + indent(raw, margin, d.unit())
	if len(all) == 0 {
		d.splice(at, closing, text+"\n"+outer)
		return
	}
	d.splice(at, at, text)
	last := all[len(all)-1].end()
	d.splice(last, last, ",")
}

// remove deletes a member, and then each object or array that is left with nothing in it.
func (d *document) remove(p path) {
	parent := p[:len(p)-1]
	all := d.get(parent).members()
	i := find(all, p[len(p)-1])
	if i < 0 || d.err != nil {
		return
	}
	code, start, stop := d.code(), all[i].start, all[i].end()
	if i < len(all)-1 {
		comma := stop + strings.IndexByte(code[stop:], ',')
		d.splice(comma, comma+1, "")
	}
	from := len(strings.TrimRight(d.text[:start], " \t\r\n"))
	if afterComment := code[from-1] == ' '; afterComment && !strings.HasPrefix(strings.TrimLeft(d.text[stop:], " \t\r"), "\n") {
		from = start // keep the line break that ends the comment
	}
	d.splice(from, stop, "")
	if i > 0 && i == len(all)-1 {
		comma := strings.LastIndexByte(code[:start], ',')
		d.splice(comma, comma+1, "")
	}
	d.prune(parent)
}

func (d *document) prune(p path) {
	v := d.get(p)
	if from, to := v.offset+1, v.end()-1; strings.TrimSpace(d.text[from:to]) == "" {
		d.splice(from, to, "")
		if len(p) > 0 {
			d.remove(p)
		}
	}
}
