package links

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"ohmem/cmd/internal/builtin/note"
)

// Names finds notes by what a wiki link calls them.
type Names struct {
	paths   []string
	text    func(path string) string
	byPath  map[string][]string
	byFile  map[string][]string
	byAlias map[string][]string // nil until it is needed, since it takes reading every note
}

// NewNames takes the paths of the notes, and a way to get the decoded text of each.
func NewNames(paths []string, text func(path string) string) *Names {
	n := &Names{paths: paths, text: text, byPath: make(map[string][]string, len(paths)), byFile: map[string][]string{}}
	for _, p := range paths {
		whole := key(p)
		file := path.Base(whole)
		n.byPath[whole], n.byFile[file] = append(n.byPath[whole], p), append(n.byFile[file], p)
	}
	return n
}

// key is equal for two spellings of one name.
func key(name string) string { return strings.TrimSuffix(folded(strings.TrimSpace(name)), ".md") }

func folded(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(text) // the same, and many times faster
	}
	return norm.NFC.String(cases.Fold().String(text))
}

// Find is ByFile, but falls back on the names in the notes' front matter.
func (n *Names) Find(name string) []string {
	if found := n.ByFile(name); len(found) > 0 {
		return found
	}
	return n.aliased(key(name))
}

// ByFile returns the notes that have a name as their file's, in any case. A name with folders is a
// whole path, or else the end of one.
func (n *Names) ByFile(name string) []string {
	if found := n.Exactly(name); len(found) > 0 {
		return found
	}
	name = key(name)
	return slices.DeleteFunc(slices.Clone(n.byFile[path.Base(name)]), func(p string) bool { return !strings.HasSuffix(key(p), "/"+name) })
}

// Exactly is ByFile with nothing to fall back on, so a name does not pass to another note when its own has gone.
func (n *Names) Exactly(name string) []string {
	if name = key(name); strings.Contains(name, "/") {
		return n.at(name)
	}
	return slices.Clone(n.byFile[name])
}

// from is Find for a link in a note, where one in the same folder or at the top comes first.
func (n *Names) from(source, name string) []string {
	for _, whole := range []string{beside(source, name), name} {
		if found := n.at(key(whole)); len(found) > 0 {
			return found
		}
	}
	return n.Find(name)
}

func (n *Names) at(whole string) []string {
	if isOutside(whole) {
		return nil
	}
	return slices.Clone(n.byPath[path.Join("/", whole)[1:]])
}

func (n *Names) aliased(name string) []string {
	if n.byAlias == nil {
		n.byAlias = map[string][]string{}
		for _, p := range n.paths {
			for _, alias := range note.Aliases(n.text(p)) {
				n.byAlias[key(alias)] = slices.Compact(append(n.byAlias[key(alias)], p))
			}
		}
	}
	return slices.Clone(n.byAlias[name])
}

// beside returns where a path leads from a note. One that starts with a slash leads from the top.
func beside(source, target string) string {
	if strings.HasPrefix(target, "/") {
		return path.Join(".", target)
	}
	return path.Join(path.Dir(source), target)
}

func isOutside(p string) bool { return strings.HasPrefix(p+"/", "../") }
