package lines

import (
	"bytes"
	"slices"
	"strings"
)

// PutBack returns a note with its missing lines: each after the line that it followed, or else before
// the one that followed it, or else at the end. The lines of several saves are given oldest first. It
// reports false for a note that it would have to alter, or whose encoding cannot hold them.
func PutBack(placed []Placed, body []byte) ([]byte, bool) {
	f := decode(body)
	if !bytes.Equal(f.encode(), body) || slices.ContainsFunc(f.lines, func(line string) bool { return strings.Contains(line, "\x00") }) {
		return nil, false
	}
	missing, convert := Missing(placed, body), f.converter()
	c := newChain(f)
	// The last save is undone first, since it may have taken the neighbours of an earlier one's lines.
	for _, run := range slices.Backward(runs(missing)) {
		for i := range run {
			var fits bool
			if run[i].Text, fits = convert(run[i].Text); !fits {
				return nil, false
			}
		}
		c.insert(run)
	}
	f.lines = c.lines()
	return f.encode(), true
}

// runs groups the lines that stood together.
func runs(placed []Placed) (all [][]Placed) {
	for i, p := range placed {
		if i == 0 || p.After.Text != keyOf(placed[i-1].Text) || p.After.Nth != placed[i-1].Copies-1 {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], p)
	}
	return all
}

// A chain is a note in which a line is found, and another inserted, at a cost that does not grow with it.
type chain struct {
	start, last *link // before the first line; the last that was there to begin with
	byText      map[string][]*link
	ending      string
}

// A link is a line that is not blank, and the blank ones below it.
type link struct {
	key, line  string
	blanks     []string
	prev, next *link
}

func newChain(f form) *chain {
	c := &chain{start: &link{}, byText: map[string][]*link{}, ending: f.ending}
	c.last = c.start
	for _, line := range f.lines {
		if keyOf(line) == "" {
			c.last.blanks = append(c.last.blanks, line)
		} else {
			c.last = c.add(c.last, line)
		}
	}
	return c
}

func (c *chain) add(after *link, line string) *link {
	l := &link{key: keyOf(line), line: line, prev: after, next: after.next}
	if l.next != nil {
		l.next.prev = l
	}
	after.next = l
	c.byText[l.key] = append(c.byText[l.key], l)
	return l
}

// find returns the line that an anchor names, or the last like it, or nil.
func (c *chain) find(a Anchor) *link {
	if like := c.byText[a.Text]; len(like) > 0 {
		return like[max(0, min(a.Nth, len(like)-1))]
	}
	return nil
}

// spot returns the line after which a run belongs.
func (c *chain) spot(run []Placed) *link {
	const frontMatter = "---" // which must stay at the top
	after, before := run[0].After, run[len(run)-1].Before
	if first := c.start.next; after.Text == "" && (first == nil || first.key != frontMatter) {
		return c.start
	}
	if l := c.find(after); l != nil {
		return l
	}
	if l := c.find(before); l != nil {
		return l.prev
	}
	return c.last
}

// insert adds a run with the blank lines that it had. Those around it may have stayed when it went, so
// the ones that are there are used first.
func (c *chain) insert(run []Placed) {
	at, before := c.spot(run), run[len(run)-1].Before
	gap, above, below := at.blanks, run[0].After.Blanks, before.Blanks
	if at == c.start && run[0].After.Text != "" {
		above = 0
	}
	if at.next != nil && at.next.key != before.Text { // nothing says that the two belong together
		below = min(len(gap), max(above, below))
	} else if at.next == nil && before.Text != "" {
		below = 0
	}
	split := max(0, min(above, len(gap)-below))
	at.blanks = c.padded(gap[:split], above)
	for i, p := range run {
		if i > 0 {
			at.blanks = c.padded(nil, p.After.Blanks)
		}
		at = c.add(at, p.Text+c.ending)
	}
	at.blanks = c.padded(gap[split:], below)
}

func (c *chain) padded(blanks []string, n int) []string {
	return slices.Concat(blanks, slices.Repeat([]string{c.ending}, max(0, n-len(blanks))))
}

// lines gives what was the last line an ending, if it lacks one and is no longer the last.
func (c *chain) lines() (all []string) {
	for l := c.start; l != nil; l = l.next {
		if l != c.start {
			all = append(all, l.line)
		}
		all = append(all, l.blanks...)
	}
	for i := range len(all) - 1 {
		if all[i] == bare(all[i]) {
			all[i] += c.ending
		}
	}
	return all
}
