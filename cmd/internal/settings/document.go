package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"ohmem/cmd/internal/paths"
	"ohmem/sync/hint"
)

// formatVersion is the version of every YAML file that this package reads and writes.
const formatVersion = 1

var errNewer = errors.New("was written by a newer ohmem")

// A document is a YAML settings file seen as values under dotted keys, which may be written nested
// or flat and in any case. Changing it keeps the comments and the line endings.
type document struct {
	root yaml.Node
	crlf bool
}

// A field is one value of a document.
type field struct {
	key         string
	name, value *yaml.Node
}

func (f field) fail(err error) error { return fmt.Errorf("line %d: %w", f.name.Line, err) }

func parseDocument(text []byte) (*document, error) {
	d := &document{crlf: bytes.Contains(text, []byte("\r\n"))}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	switch err := decoder.Decode(&d.root); {
	case errors.Is(err, io.EOF): // nothing but comments
		d.root = yaml.Node{Kind: yaml.DocumentNode, HeadComment: strings.TrimSpace(string(text)), Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	case err != nil:
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	var more yaml.Node
	if err := decoder.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || more.Content[0].Tag != "!!null") {
		return nil, errors.New("there is more after the end of the settings; remove the `---` line or fix the indentation")
	}
	if top := d.root.Content[0]; top.Tag == "!!null" {
		open(top)
	} else if top.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: expected `key: value`", top.Line)
	}
	return d, d.check()
}

func (d *document) check() error {
	if f, ok := d.find("version"); ok {
		switch n, _ := strconv.ParseFloat(f.value.Value, 64); {
		case n > formatVersion:
			return hint.With(fmt.Errorf("version %s %w", f.value.Value, errNewer), "upgrade ohmem")
		case n != formatVersion:
			return f.fail(fmt.Errorf("version is %q, not %d", f.value.Value, formatVersion))
		}
	}
	seen := map[string]bool{}
	for _, f := range d.fields() {
		switch {
		case f.value.Kind != yaml.ScalarNode:
			return f.fail(fmt.Errorf("%q takes one plain value; put it in quotes", f.key))
		case f.value.Style&yaml.TaggedStyle != 0 || f.value.Anchor != "":
			return f.fail(fmt.Errorf("the value of %q starts with a character that YAML reserves; put it in quotes", f.key))
		case seen[f.key]:
			return f.fail(fmt.Errorf("%q is set twice", f.key))
		}
		seen[f.key] = true
	}
	return nil
}

// fields lists the values in order. A key without a value is not set.
func (d *document) fields() []field {
	return slices.DeleteFunc(flatten("", d.root.Content[0]), func(f field) bool { return f.value.Tag == "!!null" })
}

func flatten(prefix string, mapping *yaml.Node) (all []field) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := prefix + normalKey(pair[0].Value)
		if pair[1].Kind == yaml.MappingNode {
			all = append(all, flatten(key+".", pair[1])...)
		} else {
			all = append(all, field{key, pair[0], pair[1]})
		}
	}
	return all
}

func normalKey(key string) string { return strings.ToLower(strings.TrimSpace(key)) }

func (d *document) find(key string) (field, bool) {
	for _, f := range d.fields() {
		if f.key == key {
			return f, true
		}
	}
	return field{}, false
}

func (d *document) get(key string) string {
	if f, ok := d.find(key); ok {
		return strings.TrimSpace(f.value.Value)
	}
	return ""
}

// set gives a key a value, or with "" removes it.
func (d *document) set(key, value string) {
	f, ok := d.find(key)
	switch {
	case value == "" && ok:
		d.remove(f)
	case value == "":
	case ok:
		assign(f.value, value)
	default:
		assign(d.add(key), value)
	}
}

func assign(n *yaml.Node, value string) {
	n.Kind, n.Value, n.Content, n.Style, n.Tag = yaml.ScalarNode, value, nil, 0, "!!str"
	if value == "true" || value == "false" || value == strconv.Itoa(formatVersion) {
		n.Tag = ""
	}
}

// add returns the node for a key that is not set, making the sections that lead to it.
func (d *document) add(key string) *yaml.Node {
	at := d.root.Content[0]
	for part := range strings.SplitSeq(key, ".") {
		open(at)
		var next *yaml.Node
		for pair := range slices.Chunk(at.Content, 2) {
			if normalKey(pair[0].Value) == part {
				next = pair[1]
			}
		}
		if next == nil {
			next = &yaml.Node{}
			at.Content = append(at.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: part}, next)
		}
		at = next
	}
	return at
}

// open makes a node a section that is written one key to a line.
func open(n *yaml.Node) {
	if n.Kind != yaml.MappingNode || len(n.Content) == 0 {
		n.Kind, n.Tag, n.Value, n.Style = yaml.MappingNode, "", "", 0
	}
}

// remove deletes a value and the sections that it leaves empty. Their comments move to the end.
func (d *document) remove(f field) {
	var prune func(mapping *yaml.Node) bool
	prune = func(mapping *yaml.Node) bool {
		for i := 0; i < len(mapping.Content); i += 2 {
			name, value := mapping.Content[i], mapping.Content[i+1]
			if value != f.value && (value.Kind != yaml.MappingNode || !prune(value)) {
				continue
			}
			if len(value.Content) == 0 {
				d.keepComments(name, value)
				mapping.Content = slices.Delete(mapping.Content, i, i+2)
			}
			return true
		}
		return false
	}
	prune(d.root.Content[0])
}

func (d *document) keepComments(nodes ...*yaml.Node) {
	for _, n := range nodes {
		for _, comment := range []string{n.HeadComment, n.LineComment, n.FootComment} {
			d.root.FootComment = strings.TrimSpace(d.root.FootComment + "\n" + comment)
		}
	}
}

func (d *document) encode() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&d.root), encoder.Close()); err != nil {
		return nil, err
	}
	if d.crlf {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n")), nil
	}
	return out.Bytes(), nil
}

// amend returns a settings file's text after change.
func amend(text []byte, change func(*document) error) ([]byte, error) {
	d, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	d.set("version", strconv.Itoa(formatVersion))
	if err := change(d); err != nil {
		return nil, err
	}
	return d.encode()
}

// edit changes one of the home's own files, through the link if the user keeps it elsewhere.
func (h *Home) edit(path string, change func(*document) error) error {
	return h.locked(func() error { return editFile(path, change) })
}

func editFile(path string, change func(*document) error) error {
	text, err := read(path)
	if err != nil {
		return err
	}
	text, err = amend(text, change)
	if err != nil {
		return inFile(path, err)
	}
	return write(paths.Resolve(path), text)
}
