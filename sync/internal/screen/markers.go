package screen

import (
	"bytes"
	"regexp"
)

// A fence may open, but not close, on the line of a list's bullet.
var bullet = regexp.MustCompile(`^[ \t]*([-*+]|\d+[.)])[ \t]`)

// markers finds git's paired conflict markers outside code fences. A line of equals signs alone is
// Markdown's underline, and a pair inside a fence is a note about conflicts.
func markers(text []byte) (found []Finding) {
	if !bytes.Contains(text, []byte("<<<<<<<")) {
		return nil
	}
	var fence []byte
	opened, divided, at := -1, false, 0
	for raw := range bytes.Lines(text) {
		line := bytes.TrimRight(bytes.TrimLeft(raw, "\xef\xbb\xbf\xff\xfe"), " \t\r\n")
		switch {
		case fence != nil:
			if mark, rest := fenceMark(line); bytes.HasPrefix(mark, fence) && len(rest) == 0 {
				fence = nil
			}
		case isMarker(line, "<<<<<<<"):
			opened, divided = at, false
		case opened >= 0 && string(line) == "=======":
			divided = true
		case divided && isMarker(line, ">>>>>>>"):
			found = append(found, Finding{Markers, "git conflict markers", opened, string(text[opened:at])})
			opened, divided = -1, false
		case opened < 0: // between markers a fence may be opened twice, once by each side
			fence, _ = fenceMark(line[len(bullet.Find(line)):])
		}
		at += len(raw)
	}
	return found
}

func isMarker(line []byte, marker string) bool {
	label, ok := bytes.CutPrefix(line, []byte(marker))
	return ok && (len(label) == 0 || label[0] == ' ')
}

// fenceMark splits a line that could open or close a code fence into its mark and what follows.
func fenceMark(line []byte) (mark, rest []byte) {
	line = bytes.TrimLeft(line, " \t")
	if !bytes.HasPrefix(line, []byte("```")) && !bytes.HasPrefix(line, []byte("~~~")) {
		return nil, nil
	}
	rest = bytes.TrimLeft(line, string(line[:1]))
	if line[0] == '`' && bytes.ContainsRune(rest, '`') {
		return nil, nil // inline code
	}
	return line[:len(line)-len(rest)], rest
}
