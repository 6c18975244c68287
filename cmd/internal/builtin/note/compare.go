package note

import (
	"slices"
	"strings"
	"unicode"
)

// LinesNotIn returns the lines of a text that another lacks. Empty lines, indentation and order do not count.
func LinesNotIn(text, other string) (lines []string) {
	left := map[string]int{}
	for line := range strings.Lines(other) {
		left[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if left[line]--; left[line] < 0 && line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// ReadAlike reports whether two texts differ only in empty lines and in the ends of lines.
func ReadAlike(a, b string) bool { return slices.Equal(filledLines(a), filledLines(b)) }

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
