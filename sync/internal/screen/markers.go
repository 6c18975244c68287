package screen

import (
	"bytes"
	"strings"

	"ohmem/sync/fence"
)

// markers finds git's paired conflict markers outside code fences. A line of equals signs alone is
// Markdown's underline, and a pair inside a fence is a note about conflicts.
func markers(text []byte) (found []Finding) {
	if !bytes.Contains(text, []byte("<<<<<<<")) {
		return nil
	}
	var block fence.Mark
	opened, divided, at := -1, false, 0
	for raw := range bytes.Lines(text) {
		line := string(bytes.TrimRight(bytes.TrimLeft(raw, "\xef\xbb\xbf\xff\xfe"), " \t\r\n"))
		switch {
		case block.ClosedBy(line):
			block = ""
		case block != "":
		case isMarker(line, "<<<<<<<"):
			opened, divided = at, false
		case opened >= 0 && line == "=======":
			divided = true
		case divided && isMarker(line, ">>>>>>>"):
			found = append(found, Finding{Kind: Markers, What: "git conflict markers", start: opened, end: at, text: string(text[opened:at])})
			opened, divided = -1, false
		case opened < 0: // between markers a fence may be opened twice, once by each side
			block = fence.OpenedBy(line)
		}
		at += len(raw)
	}
	return found
}

func isMarker(line, marker string) bool { return line == marker || strings.HasPrefix(line, marker+" ") }
