package note

import (
	"bytes"
	"fmt"
)

// Claude Code loads this much of MEMORY.md when a session starts, and silently leaves the rest.
const (
	loadedLines = 200
	loadedBytes = 25_000
)

// LoadWarning returns a sentence if the note at path is the top MEMORY.md and is longer than
// Claude Code will load, and otherwise "".
func LoadWarning(path string, body []byte) string {
	if path != "MEMORY.md" {
		return ""
	}
	body = bytes.TrimSpace(body)
	lines := bytes.Count(body, []byte("\n")) + 1
	if lines <= loadedLines && len(body) <= loadedBytes {
		return ""
	}
	firstLost := min(loadedLines, bytes.Count(body[:min(len(body), loadedBytes+1)], []byte("\n"))) + 1
	return fmt.Sprintf("MEMORY.md is longer than the %d lines or %d KB that Claude Code loads, so it is cut off at line %d of %d: move details into other notes.",
		loadedLines, loadedBytes/1000, firstLost, lines)
}
