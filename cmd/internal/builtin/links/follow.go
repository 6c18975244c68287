package links

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Link says what to look for. One of its fields is set.
type Link struct {
	Name string // of a wiki link, without heading or label
	Path string // of a Markdown link, already joined to the folder of the note that it is in
}

// Follow returns the notes that a link in a note may mean, best first. A folder gives all the notes below it.
func (t Tree) Follow(from string, l Link) []string {
	notes, folder := layOut(t).resolve(from, l)
	if folder != "" {
		return t.below(folder)
	}
	meant := cmp.Or(l.Path, l.Name)
	slices.SortFunc(notes, func(a, b string) int {
		return cmp.Or(
			cmp.Compare(sharedEnd(b, meant), sharedEnd(a, meant)),
			cmp.Compare(sharedStart(b, from), sharedStart(a, from)),
			strings.Compare(a, b),
		)
	})
	return notes
}

// resolve returns either notes, in no order, or a folder that has some.
func (l layout) resolve(from string, link Link) (notes []string, folder string) {
	if link.Name != "" {
		return l.names.from(from, link.Name), ""
	}
	if link.Path == "" {
		return nil, ""
	}
	joined := norm.NFC.String(path.Clean(link.Path))
	fromTheTop := strings.TrimPrefix(joined, norm.NFC.String(path.Dir(from))+"/")
	for _, place := range []string{joined, fromTheTop} {
		switch notes := l.notesAt(place); {
		case len(notes) > 0:
			return notes, ""
		case l.entries[place] == noteOrFolder:
			return nil, place
		case l.entries[place] == otherFile:
			return nil, ""
		}
	}
	return l.names.Exactly(path.Base(joined)), ""
}

// notesAt takes a composed path, which may lack its .md.
func (l layout) notesAt(place string) []string {
	for _, whole := range []string{place, place + ".md"} {
		notes := slices.DeleteFunc(l.names.at(key(whole)), func(p string) bool { return norm.NFC.String(p) != whole })
		if len(notes) > 0 {
			return notes
		}
	}
	return nil
}

func (t Tree) below(folder string) (notes []string) {
	for _, p := range t.Notes {
		if folder == "." || strings.HasPrefix(norm.NFC.String(p), folder+"/") {
			notes = append(notes, p)
		}
	}
	slices.Sort(notes)
	return notes
}

// sharedStart counts the folders that two notes are both in.
func sharedStart(a, b string) int { return shared(folders(a), folders(b)) }

// sharedEnd counts the folders that two paths both have just before the file's name.
func sharedEnd(a, b string) int {
	x, y := folders(a), folders(b)
	slices.Reverse(x)
	slices.Reverse(y)
	return shared(x, y)
}

func folders(p string) []string {
	names := strings.Split(key(p), "/")
	return names[:len(names)-1]
}

func shared(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
