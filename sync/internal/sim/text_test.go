package sim

import (
	"slices"
	"strings"
)

// notes are the paths that users write to. They are few, so that they collide.
var notes = []string{"a.md", "b.md", "d/c.md", "e/c.md"}

// A text is what a file says. Each edit adds a line that names it, so it can be followed through merges.
type text string

// absent stands for no file, and for the notice of a deletion.
const absent text = "\x00"

func textOf(data string) text {
	if strings.HasPrefix(data, "This note was ") {
		return absent
	}
	return text(data)
}

func (t text) lines() []string {
	if t == absent {
		return nil
	}
	return slices.Collect(strings.Lines(string(t)))
}

func (t text) has(line string) bool { return strings.Contains(string(t), line) }

// first returns the first n lines, or all if there are no more.
func (t text) first(n int) text {
	lines := t.lines()
	return text(strings.Join(lines[:min(n, len(lines))], ""))
}

// without returns the lines that none of the others has.
func (t text) without(others ...text) []string {
	return slices.DeleteFunc(t.lines(), func(line string) bool {
		return slices.ContainsFunc(others, func(other text) bool { return other.has(line) })
	})
}

// with adds a line: for 0 at the end, for an odd n among the others, and for an even n in place of one.
func (t text) with(line string, n int) text {
	lines := t.lines()
	switch at := n / 2 % max(len(lines), 1); {
	case t.has(line):
	case n == 0 || len(lines) == 0:
		lines = append(lines, line)
	case n%2 == 1:
		lines = slices.Insert(lines, at, line)
	default:
		lines[at] = line
	}
	return text(strings.Join(lines, ""))
}

func (t text) String() string {
	if t == absent {
		return "deleted"
	}
	return "[" + strings.Join(strings.Fields(strings.ReplaceAll(string(t), "- ", "")), " ") + "]"
}

// noteOf returns the note that a file is, or is a sibling of.
func noteOf(path string) string {
	stem, _, _ := strings.Cut(path, ".")
	return stem + ".md"
}
