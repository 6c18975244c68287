package lines

import (
	"bytes"
	"slices"
	"strings"
)

// A Placed line is one that has been taken out of a note, with where it stood.
type Placed struct {
	Text          string // as it was, without its ending
	Blanks        int    // the empty lines above it
	Copies        int    // it is back once the note has this many lines like it
	After, Before Anchor // its neighbours
}

// An Anchor names a line by its text, and by how many equal lines come before it.
type Anchor struct {
	Text string
	Nth  int
}

// Place finds in a note some lines that a save has lost. Of equal lines, the last ones are meant.
func Place(body []byte, lost, saved Text) (placed []Placed) {
	var all []Placed
	var anchors []Anchor
	count, blanks := map[string]int{}, 0
	for _, line := range decode(body).lines {
		key := keyOf(line)
		if key == "" {
			blanks++
			continue
		}
		all, anchors = append(all, Placed{Text: bare(line), Blanks: blanks}), append(anchors, Anchor{key, count[key]})
		count[key]++
		blanks = 0
	}
	wanted, copies := tally(lost), tally(saved)
	for i, p := range all {
		if self := anchors[i]; count[self.Text]-self.Nth <= wanted[self.Text] {
			copies[self.Text]++
			p.Copies = copies[self.Text]
			if i > 0 {
				p.After = anchors[i-1]
			}
			if i+1 < len(anchors) {
				p.Before = anchors[i+1]
			}
			placed = append(placed, p)
		}
	}
	return placed
}

func tally(t Text) map[string]int {
	count := make(map[string]int, len(t))
	for _, line := range t {
		count[line]++
	}
	return count
}

// Missing returns those of some lines that are not back in a note.
func Missing(placed []Placed, body []byte) []Placed {
	count := tally(Of(body))
	return slices.DeleteFunc(slices.Clone(placed), func(p Placed) bool { return count[keyOf(p.Text)] >= p.Copies })
}

// PutBack returns a note with its missing lines: each after the line that it followed, or else before
// the one that followed it, or else at the end. It reports false for a note that it would have to alter.
func PutBack(placed []Placed, body []byte) ([]byte, bool) {
	f := decode(body)
	if !bytes.Equal(f.encode(), body) || slices.ContainsFunc(f.lines, func(line string) bool { return strings.Contains(line, "\x00") }) {
		return nil, false
	}
	if last := len(f.lines) - 1; last >= 0 && f.lines[last] == bare(f.lines[last]) {
		f.lines[last] += f.ending
	}
	for _, run := range runs(Missing(placed, body)) {
		var block []string
		for _, p := range run {
			block = append(append(block, slices.Repeat([]string{f.ending}, p.Blanks)...), p.Text+f.ending)
		}
		at := f.spot(run[0].After, run[len(run)-1].Before)
		// The blank lines above a block may have stayed when it went.
		for len(block) > 1 && block[0] == f.ending && f.blank(at) && (at+1 == len(f.lines) || f.blank(at+1)) {
			block, at = block[1:], at+1
		}
		f.lines = slices.Insert(f.lines, at, block...)
	}
	return f.encode(), true
}

// runs groups the lines that stood together.
func runs(placed []Placed) (all [][]Placed) {
	for i, p := range placed {
		if i == 0 || p.After.Text != keyOf(placed[i-1].Text) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], p)
	}
	return all
}

func (f form) spot(after, before Anchor) int {
	if after.Text == "" {
		return 0
	}
	if at := f.find(after); at >= 0 {
		return at + 1
	}
	at := f.find(before)
	if at < 0 {
		return len(f.lines)
	}
	for at > 0 && f.blank(at-1) {
		at--
	}
	return at
}

func (f form) blank(at int) bool { return at < len(f.lines) && keyOf(f.lines[at]) == "" }

// find returns the line that an anchor names, or the last like it, or -1.
func (f form) find(a Anchor) int {
	found := -1
	for i, line := range f.lines {
		if a.Nth >= 0 && a.Text != "" && strings.Contains(line, a.Text) && keyOf(line) == a.Text {
			found = i
			a.Nth--
		}
	}
	return found
}
