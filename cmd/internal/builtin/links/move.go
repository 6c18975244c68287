package links

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Tree is a memory directory.
type Tree struct {
	Notes  []string
	Others []string                 // the files that are not notes
	Text   func(path string) string // of a note, decoded
}

// A Move renames a note, or the notes of a folder. Other files stay where they are.
type Move struct{ From, To string }

// Apply returns the path that a note or folder has after the move.
func (m Move) Apply(p string) string {
	if rest, ok := strings.CutPrefix(norm.NFC.String(p)+"/", norm.NFC.String(m.From)+"/"); ok {
		return path.Join(".", m.To, rest)
	}
	return p
}

// Broken returns the notes, by their new paths, that have a link which leads somewhere in t and no
// longer does after the move.
func (t Tree) Broken(m Move) (notes []string) {
	c := change{m, layOut(t), layOut(t.after(m))}
	for _, source := range t.Notes {
		if slices.ContainsFunc(parse(t.Text(source)), func(l writtenLink) bool { return c.breaks(source, l) }) {
			notes = append(notes, m.Apply(source))
		}
	}
	slices.Sort(notes)
	return notes
}

func (t Tree) after(m Move) Tree {
	was := map[string]string{}
	moved := Tree{Others: t.Others, Text: func(p string) string { return t.Text(was[p]) }}
	for _, p := range t.Notes {
		now := m.Apply(p)
		was[now], moved.Notes = p, append(moved.Notes, now)
	}
	return moved
}

type change struct {
	Move
	before, after layout
}

func (c change) breaks(source string, l writtenLink) bool {
	if l.wiki {
		return c.breaksName(source, l.target)
	}
	was, now := c.before.follow(source, l.target), c.after.follow(c.Apply(source), l.target)
	if c.before.entries[was] != otherFile && !isOutside(was) {
		return was != "" && norm.NFC.String(c.Apply(was)) != now
	}
	return was != now
}

// breaksName also counts a name that led to one note and now fits several.
func (c change) breaksName(source, name string) bool {
	was, now := c.before.names.from(source, name), c.after.names.from(c.Apply(source), name)
	if len(was) == 1 {
		return !slices.Equal(now, []string{c.Apply(was[0])})
	}
	return slices.ContainsFunc(was, func(p string) bool { return !slices.Contains(now, c.Apply(p)) })
}

// A layout says where links lead in a tree.
type layout struct {
	names   *Names
	entries map[string]entry // by composed path
}

type entry int

const (
	nothing entry = iota
	noteOrFolder
	otherFile
)

func layOut(t Tree) layout {
	l := layout{NewNames(t.Notes, t.Text), map[string]entry{".": noteOrFolder}}
	l.add(t.Others, otherFile)
	l.add(t.Notes, noteOrFolder) // last, so that a folder with any note in it counts as moving
	return l
}

func (l layout) add(paths []string, e entry) {
	for _, p := range paths {
		for p = norm.NFC.String(p); p != "." && p != "/" && l.entries[p] != e; p = path.Dir(p) {
			l.entries[p] = e
		}
	}
}

// follow returns where a Markdown link leads, or "". Editors also write paths from the top, and without
// .md. What lies outside the directory cannot be seen, and is taken to exist.
func (l layout) follow(source, target string) string {
	for _, p := range []string{beside(source, target), path.Clean(target)} {
		switch p = norm.NFC.String(p); {
		case l.entries[p] != nothing, isOutside(p) && p == norm.NFC.String(beside(source, target)):
			return p
		case l.entries[p+".md"] != nothing:
			return p + ".md"
		}
	}
	return ""
}
