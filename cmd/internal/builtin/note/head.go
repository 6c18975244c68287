package note

import (
	"slices"
	"strings"
)

const openingLength = 16 << 10 // bytes of a note in which its head and summary are looked for

// Head returns what a note's decoded and masked text says of itself. The title is the title or name
// in its front matter, else its first heading. The description is that of the front matter, followed
// by any tags and aliases. They are for weighing words, and must go through Line to be shown.
func Head(text string) (title, description string) {
	front, rest := opening(text)
	if title = front.first(titleKeys); title == "" {
		title = firstHeading(rest)
	}
	words := slices.Concat([]string{front.first(descriptionKeys)}, front.all(tagKeys), front.all(aliasKeys))
	return title, strings.TrimSpace(strings.Join(words, " "))
}

func firstHeading(text string) string {
	for b := range blocks(text) {
		if b.kind == heading {
			return unmarked(b.text)
		}
	}
	return ""
}

// Aliases returns the names that a note's front matter gives it: its title, name and aliases.
func Aliases(text string) []string {
	front, _ := opening(text)
	return append(front.all(titleKeys), front.all(aliasKeys)...)
}
