// Package fence recognises the lines that open and close a fenced code block in Markdown. It is pure.
//
// It takes a fence at any indentation, because agents nest code in lists loosely. A caller that reads
// inside block quotes removes their marks first.
package fence

import (
	"regexp"
	"strings"
)

// A Mark is the run of backticks or tildes that opened a block. The empty Mark stands for no block.
type Mark string

// A fence may open, but not close, on the first line of a list item.
var listItem = regexp.MustCompile(`^(?:[-*+]|\d{1,9}[.)])[ \t]+`)

// OpenedBy returns the mark of the block that a line opens, if it opens one.
func OpenedBy(line string) Mark {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return ""
	}
	line = strings.TrimLeft(line, " \t")
	line = line[len(listItem.FindString(line)):]
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return "" // it is inline code
	}
	return Mark(line[:len(line)-len(info)])
}

// ClosedBy reports whether a line, with or without its ending, closes the block.
func (m Mark) ClosedBy(line string) bool {
	line = strings.TrimRight(strings.TrimLeft(line, " \t"), " \t\r\n")
	return m != "" && strings.HasPrefix(line, string(m)) && strings.Trim(line, string(m[:1])) == ""
}
