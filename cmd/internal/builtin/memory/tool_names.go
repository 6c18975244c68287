package memory

import (
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/links"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

const namesPerAnswer = 10

// tree reads a note only when asked to, and takes one that has just gone for empty.
func (n reader) tree() (t links.Tree) {
	revisions := map[string]sync.Revision{}
	for _, rev := range n.source.Notes() {
		revisions[rev.Path], t.Notes = rev, append(t.Notes, rev.Path)
	}
	t.Text = func(path string) string {
		body, _ := n.source.Text(revisions[path])
		return note.Decode(body).String
	}
	return t
}

func (n reader) called(name string) []string {
	t := n.tree()
	return links.NewNames(t.Notes, t.Text).Find(name)
}

// lookUp returns the path of the one note that has a name.
func (n reader) lookUp(name string) (string, error) { return theOne(name, n.called(name)) }

// finder returns the way in which an action looks up a name.
func (t tool) finder(action string) func(name string) (string, error) {
	if action == "restore" || action == "history" {
		return t.lookUpEver
	}
	return t.lookUp
}

// lookUpEver is lookUp, but falls back on the file names of notes that have gone.
func (t tool) lookUpEver(name string) (string, error) {
	if found := t.called(name); len(found) > 0 {
		return theOne(name, found)
	}
	log, err := t.Vault.Log("", 0)
	if err != nil {
		return "", err
	}
	var paths []string
	for _, rev := range log {
		paths = append(paths, rev.Path)
	}
	slices.Sort(paths)
	return theOne(name, links.NewNames(slices.Compact(paths), func(string) string { return "" }).Find(name))
}

func theOne(name string, found []string) (string, error) {
	switch len(found) {
	case 0:
		return "", ops.WithHint(fmt.Errorf("no note is called [[%s]]", note.Name(name)), "search for it; a new note needs a path that ends in .md")
	case 1:
		return found[0], nil
	}
	return "", ops.WithHint(ops.Invalid("[[%s]] could be any of %s, so nothing was done", note.Name(name), someOf(found)), "repeat with the path")
}

// someOf names the first few paths, and counts the rest.
func someOf(paths []string) string {
	var names []string
	for _, path := range paths[:min(len(paths), namesPerAnswer)] {
		names = append(names, note.Name(path))
	}
	if more := len(paths) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
