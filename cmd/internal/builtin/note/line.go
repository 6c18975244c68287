package note

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"ohmem/sync"
)

const nameLength = 300 // characters

// Line makes text safe within one line of a prompt: no breaks, no control or
// hidden characters, no credential, no closing tag, and at most limit characters.
func Line(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || shows(r) {
			return r
		}
		return -1
	}, text)
	return clip(unclosed(sync.Mask(strings.Join(strings.Fields(text), " "))), limit)
}

// Name is Line for a path, which is quoted if it cannot be shown as it is.
func Name(path string) string {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool { return !shows(r) }) {
		path = strconv.Quote(path)
	}
	return clip(unclosed(path), nameLength)
}

// shows admits the two joiners, which Persian, Indic scripts and emoji need.
func shows(r rune) bool { return unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' }

// unclosed keeps text from ending the element in which a harness wraps a prompt section.
func unclosed(s string) string { return strings.ReplaceAll(s, "</", `<\/`) }

func clip(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return strings.TrimRight(string([]rune(s)[:limit-1]), " ") + "…"
}
