package note

import (
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxPath       = 4095
	maxName       = 255
	extension     = ".md"
	siblingSuffix = ".conflict.md"
	stagedPrefix  = ".ohmem-"
)

// A Name is a note's path in Unicode NFC, which is the same however a disk spells it.
type Name string

// NameOf returns the name of the note at a path.
func NameOf(path string) Name { return Name(norm.NFC.String(path)) }

// ID returns the note id, under which the note's bodies are stored.
func (n Name) ID() ID {
	sum := Sum([]byte(n))
	return ID(sum[:len(ID{})])
}

// IsNote reports whether a slash-separated relative path names a note.
func IsNote(path string) bool { return IsMarkdown(path) && !hasSuffixFold(path, siblingSuffix) }

// IsSibling reports whether a path has the form of a sibling.
func IsSibling(path string) bool { return IsMarkdown(path) && hasSuffixFold(path, siblingSuffix) }

// IsMarkdown reports whether a path names a note or a sibling. No such path leaves the directory.
func IsMarkdown(path string) bool {
	return hasSuffixFold(path, extension) && IsVisible(path)
}

// IsVisible reports whether a path stays inside the directory and has no hidden part.
func IsVisible(path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		if part == "" || part[0] == '.' {
			return false
		}
	}
	return len(path) <= maxPath && !strings.Contains(path, "\x00")
}

// Within reports whether path is folder or lies below it. Every path is within "".
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (folder == "" || rest == "" || rest[0] == '/')
}

// Sibling returns the nth name, from 1, for a sibling of a note, shortened if need be to fit a disk.
func Sibling(notePath string, n int) string {
	suffix := siblingSuffix
	if n > 1 {
		suffix = "." + strconv.Itoa(n) + suffix
	}
	folder, stem := path.Split(notePath[:len(notePath)-len(extension)])
	for len(stem)+len(suffix) > maxName {
		_, size := utf8.DecodeLastRuneInString(stem)
		stem = stem[:len(stem)-size]
	}
	return folder + stem + suffix
}

// Staged returns the name of one of check-out's hidden files.
func Staged(id ID) string { return stagedPrefix + id.String() }

// IsStaged reports whether Staged could have returned a path.
func IsStaged(path string) bool {
	id, ok := strings.CutPrefix(path, stagedPrefix)
	return ok && new(ID).UnmarshalText([]byte(id)) == nil
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}
