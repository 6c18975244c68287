package lines

import (
	"bytes"
	"strings"
)

// A Line is one line of a note, blank or not, without its ending.
type Line struct {
	Text string // in UTF-8
	raw  string
}

// Each returns every line of a note.
func Each(body []byte) []Line {
	decoded := decode(body).lines
	all := make([]Line, len(decoded))
	for i, line := range decoded {
		all[i].raw = bare(line)
		all[i].Text = asUTF8(all[i].raw)
	}
	return all
}

// A Pick is a line of another text, or if that is nil the note's own line of that index.
type Pick struct {
	Own   int
	Other *Line
}

// Compose returns a note with only the lines that are picked, in its own encoding and with its own line endings.
// It fails if that encoding lacks a character of theirs, or the note is damaged.
func Compose(body []byte, picks []Pick) (_ []byte, fits bool) {
	f := decode(body)
	own, convert := f.lines, f.converter()
	fits, f.lines = bytes.Equal(f.encode(), body), nil
	for i, pick := range picks {
		if pick.Other != nil {
			line, ok := convert(pick.Other.raw)
			f.lines, fits = append(f.lines, line+f.ending), fits && ok
		} else if line := own[pick.Own]; i+1 < len(picks) && !strings.ContainsAny(line, "\r\n") {
			f.lines = append(f.lines, line+f.ending)
		} else {
			f.lines = append(f.lines, line)
		}
	}
	return f.encode(), fits
}
