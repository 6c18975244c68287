package note

import (
	"iter"
	"strings"

	"ohmem/cmd/internal/lazy"
	"ohmem/sync/fence"
)

// A block is a piece of a note with its wrapped lines joined, and its inline markup still in place.
type block struct {
	kind  kind
	level int // of a heading
	text  string
}

type kind int

const (
	blank kind = iota
	heading
	paragraph
	item
	row     // of a table
	caption // of a callout
)

const calloutMark = `^\[![\w-]+\][-+]?`

var (
	atxHeading  = lazy.Regexp(`^(#{1,6})(?:[ \t]+(.*?)(?:[ \t]+#+)?)?$`)
	htmlHeading = lazy.Regexp(`(?i)^(?:<[^>]*>\s*)*<h([1-6])\b[^>]*>(.*)</h[1-6]>`)
	underline   = lazy.Regexp(`^(?:=+|--+)$`)
	tableRule   = lazy.Regexp(`^\|[ :]*-[-|: ]*$`)
	bullet      = lazy.Regexp(`^(?:[-*+•]|\d{1,3}[.)])(?:[ \t]+|$)(?:\[.\](?:[ \t]+|$))?`)
	callout     = lazy.Regexp(calloutMark)
	// A field has a label, as in "**Date**: today", "**Date:** today" and "date:: today".
	field = lazy.Regexp(`^(?:\*\*([^*]{1,40}?)(?:\*\*:|:\*\*)|([\pL][\pL\d _;-]{0,24})::(?:\s|$))\s*`)
)

// hidden lists what opens and closes text that a reader of the rendered note does not see as prose.
var hidden = [][2]string{{"<!--", "-->"}, {"%%", "%%"}, {"<%", "%>"}, {"$$", "$$"}, {"<style", "</style>"}, {"<script", "</script>"}}

// blocks reads only as far as its caller does, which is mostly a few lines.
func blocks(text string) iter.Seq[block] {
	return func(yield func(block) bool) {
		var open block
		for line := range visibleLines(text) {
			next := blockOf(line)
			switch {
			case open.kind == paragraph && underline().MatchString(line):
				open.kind, open.level = heading, 1+strings.Count(line[:1], "-")
			case open.kind == row && tableRule().MatchString(line):
				open = block{} // the names of the columns
			case next.continues(open):
				open.text += " " + next.text
			case open.kind != blank && !yield(open):
				return
			default:
				open = next
			}
		}
		if open.kind != blank {
			yield(open)
		}
	}
}

// continues reports whether a line is the rest of a wrapped paragraph or item.
func (b block) continues(open block) bool {
	return b.kind == paragraph && (open.kind == paragraph || open.kind == item) && len(open.text) < longestBlock && !isField(b.text) && !isShortField(open.text)
}

const longestBlock = 1000 // bytes, which is plenty for a sentence with links in it

func blockOf(line string) block {
	if match := atxHeading().FindStringSubmatch(line); match != nil && match[2] != "" {
		return block{heading, len(match[1]), match[2]}
	}
	if match := htmlHeading().FindStringSubmatch(line); match != nil {
		return block{heading, int(match[1][0] - '0'), match[2]}
	}
	switch marker := bullet().FindString(line); {
	case strings.Trim(line, "-=#*_|: ") == "", isDecoration(line):
		return block{}
	case callout().MatchString(line):
		return block{kind: caption, text: line}
	case line[0] == '|':
		return block{kind: row, text: line}
	case marker != "":
		return block{kind: item, text: line[len(marker):]}
	}
	return block{kind: paragraph, text: line}
}

// visibleLines gives each line without its indentation and quote marks, and code and comments as empty lines.
func visibleLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var code fence.Mark
		var closer string
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(strings.TrimLeft(line, "> \t"))
			switch opened := fence.OpenedBy(line); {
			case code.ClosedBy(line):
				code, line = "", ""
			case code != "":
				line = ""
			case opened != "" && closer == "":
				code, line = opened, ""
			default:
				line, closer = unhidden(line, closer)
			}
			if !yield(line) {
				return
			}
		}
	}
}

// unhidden drops a comment that starts a line or began on an earlier one, and returns what is still to close it.
func unhidden(line, closer string) (rest, stillOpen string) {
	for _, pair := range hidden {
		if after, ok := strings.CutPrefix(line, pair[0]); ok && closer == "" {
			line, closer = after, pair[1]
		}
	}
	if closer == "" {
		return line, ""
	}
	if _, after, closed := strings.Cut(line, closer); closed {
		return unhidden(strings.TrimSpace(after), "")
	}
	return "", closer
}
