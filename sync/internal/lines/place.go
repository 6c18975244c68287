package lines

import (
	"cmp"
	"slices"
	"strings"
)

// A Placed line is one that has been taken out of a note, with where it stood.
type Placed struct {
	Text          string // as it was, without its ending
	Copies        int    // it is back once the note has this many lines like it
	After, Before Anchor // its neighbours
}

// An Anchor names a neighbour by its text, which is empty at either end of the note.
type Anchor struct {
	Text   string
	Nth    int // how many equal lines come before it, if those that were lost are counted last
	Blanks int // the empty lines between the two
}

// String returns the line as UTF-8.
func (p Placed) String() string { return asUTF8(p.Text) }

// Place finds in a note some lines that a save has lost.
func Place(body []byte, lost, saved Text) (placed []Placed) {
	var texts []string
	all, blanks := []Anchor{{}}, 0 // each with the empty lines above it, between two that stand for the ends
	for _, line := range decode(body).lines {
		if key := keyOf(line); key != "" {
			texts, all, blanks = append(texts, bare(line)), append(all, Anchor{Text: key, Blanks: blanks}), 0
		} else if line != bare(line) {
			blanks++
		}
	}
	all = append(all, Anchor{Blanks: blanks})
	gone := choose(all, lost, saved)
	kept, copies := map[string]int{}, tally(saved)
	for i, line := range all {
		count := kept
		if gone[i] {
			count = copies
		}
		all[i].Nth = count[line.Text]
		count[line.Text]++
	}
	for i, line := range all {
		if gone[i] {
			after := all[i-1]
			after.Blanks = line.Blanks
			placed = append(placed, Placed{strings.ReplaceAll(texts[i-1], "\x00", ""), line.Nth + 1, after, all[i+1]})
		}
	}
	return placed
}

// choose marks the lost lines. Of equal ones, such as the fences of code, it takes those that the save
// has beside the fewest of their neighbours, and then the last.
func choose(all []Anchor, lost, saved Text) (gone []bool) {
	together := map[pair]bool{}
	words(slices.Concat(Text{""}, saved, Text{""})).addPairs(together)
	wanted, neighbours := tally(lost), make([]int, len(all))
	var candidates []int
	for i := len(all) - 2; i > 0; i-- {
		if wanted[all[i].Text] == 0 {
			continue
		}
		candidates = append(candidates, i)
		for _, p := range []pair{{all[i-1].Text, all[i].Text}, {all[i].Text, all[i+1].Text}} {
			if together[p] {
				neighbours[i]++
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(neighbours[a], neighbours[b]) })
	gone = make([]bool, len(all))
	for _, i := range candidates {
		wanted[all[i].Text]--
		gone[i] = wanted[all[i].Text] >= 0
	}
	return gone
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
