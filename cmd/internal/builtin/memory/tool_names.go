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

func (n reader) names() *links.Names {
	t := n.tree()
	return links.NewNames(t.Notes, t.Text)
}

// A finder returns the path of the one note that a link means.
type finder func(links.Wiki) (string, error)

func (t tool) finder(action string) finder {
	switch action {
	case "list", "search", "read":
		return t.lookUp
	case "history":
		return t.lookUpEver
	case "restore":
		return t.lookUpToRestore
	}
	return t.lookUpToChange
}

func (n reader) lookUp(w links.Wiki) (string, error) { return toRead(w, n.names().Find) }

func (t tool) lookUpEver(w links.Wiki) (string, error) {
	ever, _, err := t.pastNames()
	if err != nil {
		return "", err
	}
	present := t.names()
	return toRead(w, present.ByFile, ever.ByFile, present.Find)
}

func (t tool) lookUpToChange(w links.Wiki) (string, error) { return toChange(w, t.names().Exactly) }

// lookUpToRestore also finds a note that was moved away, so that restore can say where it went.
func (t tool) lookUpToRestore(w links.Wiki) (string, error) {
	ever, deleted, err := t.pastNames()
	if err != nil {
		return "", err
	}
	return toChange(w, deleted.Exactly, t.names().Exactly, ever.Exactly)
}

// pastNames has the file names of all notes that there have been, and of those that are now deleted.
func (t tool) pastNames() (ever, deleted *links.Names, _ error) {
	log, err := t.Vault.Log("", 0)
	var all, gone []string
	met := map[string]bool{}
	for _, rev := range slices.Concat(t.Vault.Notes(), log) {
		if met[rev.Path] {
			continue
		}
		met[rev.Path], all = true, append(all, rev.Path)
		if rev.Deleted && rev.MovedTo == "" {
			gone = append(gone, rev.Path)
		}
	}
	slices.Sort(all)
	slices.Sort(gone)
	noText := func(string) string { return "" }
	return links.NewNames(all, noText), links.NewNames(gone, noText), err
}

type lookup func(name string) []string

func toRead(w links.Wiki, lookups ...lookup) (string, error) {
	if name, found := firstFound([]string{w.Whole, w.Unlabelled, w.Name}, lookups); len(found) > 0 {
		return theOne(name, found)
	}
	return "", ops.WithHint(fmt.Errorf("no note is called [[%s]]", note.Name(w.Name)), "search for it")
}

// toChange never reads past a heading, since an agent that names one has only a part of the note in mind.
func toChange(w links.Wiki, lookups ...lookup) (string, error) {
	switch name, found := firstFound([]string{w.Whole, w.Unlabelled}, lookups); {
	case len(found) > 0:
		return theOne(name, found)
	case w.Name != w.Unlabelled:
		return "", ops.WithHint(ops.Invalid("no file is called [[%s]], and a change cannot name a heading, so nothing was done", note.Name(w.Unlabelled)),
			"name the whole note; replace and insert change a part of it")
	}
	return "", ops.WithHint(fmt.Errorf("no file is called [[%s]], so nothing was done", note.Name(w.Name)),
		"to change a note, give its file name or full path, not a title or alias; a new note needs a path that ends in .md")
}

func firstFound(names []string, lookups []lookup) (string, []string) {
	for _, name := range slices.Compact(names) {
		for _, find := range lookups {
			if found := find(name); len(found) > 0 {
				return name, found
			}
		}
	}
	return "", nil
}

func theOne(name string, found []string) (string, error) {
	if len(found) == 1 {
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
