package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A document is a JSON settings file that is edited by splicing its text, so that order, spacing,
// comments and line endings all stay. After an error, further edits do nothing.
type document struct {
	text string
	err  error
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

var stringOrComment = regexp.MustCompile(`(?s)^\x{FEFF}|"(?:[^"\\\n]|\\.)*"|//[^\r\n]*|/\*.*?\*/`)

// code is the text with its comments and byte order mark blanked out.
func (d *document) code() string {
	return stringOrComment.ReplaceAllStringFunc(d.text, func(s string) string {
		if s[0] == '"' {
			return s
		}
		return strings.Repeat(" ", len(s))
	})
}

func (d *document) check() error {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.code()), new(json.RawMessage))); ok {
		return fmt.Errorf("line %d: %w", 1+strings.Count(d.text[:max(syntax.Offset-1, 0)], "\n"), syntax)
	}
	if !d.get(nil).IsObject() {
		return errors.New("the settings are not a JSON object")
	}
	return nil
}

// A member is a value in its object or array.
type member struct {
	name  string
	start int // of its key, if it has one
	gjson.Result
}

func end(value gjson.Result) int { return value.Index + len(value.Raw) }

func members(of gjson.Result) (all []member) {
	if of.IsObject() || of.IsArray() {
		of.ForEach(func(key, value gjson.Result) bool {
			if of.IsObject() {
				all = append(all, member{key.Str, key.Index, value})
			} else {
				all = append(all, member{strconv.Itoa(len(all)), value.Index, value})
			}
			return true
		})
	}
	return all
}

// find returns the place of the last member of a name, which is the one that agents heed.
func find(all []member, name string) int {
	for i, m := range slices.Backward(all) {
		if m.name == name {
			return i
		}
	}
	return -1
}

func (d *document) get(p path) gjson.Result {
	value := gjson.Parse(strings.TrimRight(d.code(), " \t\r\n"))
	for _, name := range p {
		all := members(value)
		i := find(all, name)
		if i < 0 {
			return gjson.Result{}
		}
		value = all[i].Result
	}
	return value
}

func (d *document) splice(from, to int, text string) {
	if strings.Contains(d.text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if d.err == nil {
		d.text = d.text[:from] + text + d.text[to:]
	}
}

// set gives an object's member a JSON value, making the objects that lead to it.
func (d *document) set(p path, value string) {
	parent, name := p[:len(p)-1], p[len(p)-1]
	switch old, within := d.get(p), d.get(parent); {
	case old.Exists():
		d.splice(old.Index, end(old), d.layout(value, old.Index, strings.Contains(within.Raw, "\n")))
	case within.Type == gjson.Null:
		d.set(parent, "{"+quote(name)+":"+value+"}")
	case within.IsObject():
		d.insert(within, quote(name)+": ", value)
	default:
		d.err = fmt.Errorf("%s is not an object", strings.Join(parent, "."))
	}
}

// push adds a JSON value to an array, making it if need be.
func (d *document) push(p path, value string) {
	switch list := d.get(p); {
	case list.Type == gjson.Null:
		d.set(p, "["+value+"]")
	case list.IsArray():
		d.insert(list, "", value)
	default:
		d.err = fmt.Errorf("%s is not a list", strings.Join(p, "."))
	}
}

// insert adds a last member, laid out like the others.
func (d *document) insert(into gjson.Result, label, value string) {
	closing, all := end(into)-1, members(into)
	at := len(strings.TrimRight(d.text[:closing], " \t\r\n"))
	if len(all) > 0 && !strings.Contains(into.Raw, "\n") {
		d.splice(at, at, ", "+label+value)
		return
	}
	outer := d.margin(into.Index)
	margin := outer + d.unit()
	if len(all) > 0 && strings.Contains(d.text[into.Index:all[0].start], "\n") {
		margin = d.margin(all[0].start)
	}
	text := "\n" + margin + label + indent(value, margin, d.unit())
	if len(all) == 0 {
		d.splice(at, closing, text+"\n"+outer)
		return
	}
	d.splice(at, at, text)
	last := end(all[len(all)-1].Result)
	d.splice(last, last, ",")
}

// remove deletes a member, and then each object or array that is left with nothing in it.
func (d *document) remove(p path) {
	parent := p[:len(p)-1]
	all := members(d.get(parent))
	i := find(all, p[len(p)-1])
	if i < 0 || d.err != nil {
		return
	}
	code, start, stop := d.code(), all[i].start, end(all[i].Result)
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
	value := d.get(p)
	if from, to := value.Index+1, end(value)-1; strings.TrimSpace(d.text[from:to]) == "" {
		d.splice(from, to, "")
		if len(p) > 0 {
			d.remove(p)
		}
	}
}

// margin is the indentation of the line that holds an offset.
func (d *document) margin(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// unit is the file's step of indentation.
func (d *document) unit() string {
	if all := members(d.get(nil)); len(all) > 0 && d.margin(all[0].start) != "" {
		return d.margin(all[0].start)
	}
	return "  "
}

func (d *document) layout(value string, offset int, manyLines bool) string {
	if !manyLines {
		return value
	}
	return indent(value, d.margin(offset), d.unit())
}

func indent(value, margin, unit string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(value), margin, unit) // check finds a value that is not JSON
	return out.String()
}

// quote makes a string literal that both JSON and TOML read.
func quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // every string can be encoded
	return strings.TrimSpace(out.String())
}
