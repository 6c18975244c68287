package index

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/sync"
)

const (
	deepestFold = 3
	footer      = "\nLeft out for space: %d of %d notes. The `memory` tool's `list` shows a folder, and its `search` covers every note.\n"
)

// A folder holds the notes under its path that have no line of their own.
type folder struct {
	path  string // ends in a slash; empty for the top
	notes []*sync.Revision
	all   int
}

func (f folder) line() string {
	switch {
	case f.path == "" || len(f.notes) == 0:
		return ""
	case len(f.notes) < f.all:
		return fmt.Sprintf("- %s (%d more)\n", note.Name(f.path), len(f.notes))
	}
	return fmt.Sprintf("- %s (%s)\n", note.Name(f.path), count(f.all, "note"))
}

// listing gives every note a line if room allows, and otherwise folds.
func listing(notes []sync.Revision, summary func(sync.Revision) string, room int) string {
	line := func(r *sync.Revision) string {
		if s := summary(*r); s != "" {
			return "- " + note.Name(r.Path) + ": " + s + "\n"
		}
		return "- " + note.Name(r.Path) + "\n"
	}
	name := func(r *sync.Revision) string { return note.Name(r.Path) }
	if _, fits := unfolded(notes, name, room); fits { // the names alone come first, since a summary means reading the note
		if text, fits := unfolded(notes, line, room); fits {
			return text
		}
	}
	return folded(notes, line, room-len(fmt.Sprintf(footer, len(notes), len(notes))))
}

func unfolded(notes []sync.Revision, line func(*sync.Revision) string, room int) (text string, fits bool) {
	var whole strings.Builder
	for i := range notes {
		if whole.WriteString(line(&notes[i])); whole.Len() > room {
			return "", false
		}
	}
	return whole.String(), true
}

// folded gives a third of the room to folders, and the rest to notes: those at
// the top first, and then those of the smallest folders.
func folded(notes []sync.Revision, line func(*sync.Revision) string, room int) string {
	folders := fold(notes, room/3)
	room -= size(folders)
	lines := map[string]string{} // by path
	left := len(notes)
	full := false
	for _, f := range folders {
		if !full {
			slices.SortStableFunc(f.notes, worthFirst)
		}
		for !full && len(f.notes) > 0 {
			rest, text := folder{f.path, f.notes[1:], f.all}, line(f.notes[0])
			cost := len(text) + len(rest.line()) - len(f.line())
			full = cost > room
			if !full {
				lines[f.notes[0].Path] = text
				f, room, left = rest, room-cost, left-1
			}
		}
		lines[f.path] = f.line()
	}
	var b strings.Builder
	for _, path := range slices.Sorted(maps.Keys(lines)) {
		b.WriteString(lines[path])
	}
	return b.String() + fmt.Sprintf(footer, left, len(notes))
}

// fold groups notes as finely as room allows. When even the top folders are too
// many, it keeps the largest.
func fold(notes []sync.Revision, room int) []folder {
	var folders []folder
	for depth := deepestFold; depth > 0; depth-- {
		folders = group(notes, depth)
		if size(folders) <= room {
			return folders
		}
	}
	for i, f := range slices.Backward(folders) {
		room -= len(f.line())
		if room < 0 {
			for _, small := range folders[1 : i+1] {
				folders[0].notes = append(folders[0].notes, small.notes...)
			}
			return slices.Delete(folders, 1, i+1)
		}
	}
	return folders
}

// group returns the top, and then the folders down to depth from small to large.
func group(notes []sync.Revision, depth int) []folder {
	byPath := map[string][]*sync.Revision{}
	for i := range notes {
		path, end := notes[i].Path, 0
		for range depth {
			end += strings.IndexByte(path[end:], '/') + 1
		}
		byPath[path[:end]] = append(byPath[path[:end]], &notes[i])
	}
	folders := []folder{{notes: byPath[""]}}
	delete(byPath, "")
	for path, notes := range byPath {
		folders = append(folders, folder{path, notes, len(notes)})
	}
	slices.SortFunc(folders[1:], func(a, b folder) int { return cmp.Or(a.all-b.all, strings.Compare(a.path, b.path)) })
	return folders
}

func size(folders []folder) (n int) {
	for _, f := range folders {
		n += len(f.line())
	}
	return n
}

// worthFirst puts the notes that lead to the others first, then those at the top, then the newest.
func worthFirst(a, b *sync.Revision) int {
	rank := func(path string) int {
		if strings.EqualFold(path, "memory.md") || strings.EqualFold(path, "index.md") || strings.EqualFold(path, "readme.md") {
			return -1
		}
		return strings.Count(path, "/")
	}
	return cmp.Or(rank(a.Path)-rank(b.Path), newestFirst(*a, *b))
}
