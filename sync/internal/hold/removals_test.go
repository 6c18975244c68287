package hold

import (
	"testing"
	"time"

	"ohmem/sync/internal/note"
)

func TestRemovalsAreAWipeWhereTheirSourceWouldHaveHeldThem(t *testing.T) {
	// Each letter is a removal by that author, and a space is a pause of over an hour. What is wanted has
	// the place of the first removal of its wipe, in base 36, or a dot.
	for _, c := range []struct {
		name, removals string
		textsLeft      int
		want           string
	}{
		{"nine", "aaaaaaaaa", 1, "........."},
		{"ten", "aaaaaaaaaa", 1, "0000000000"},
		{"ten by two people", "aaaaabbbbb", 1, ".........."},
		{"another's in between", "aaaaabaaaaaa", 1, "00000.000000"},
		{"ten with a pause", "aaaaa aaaaa", 1, ".........."},
		{"one long before and one long after", "a aaaaaaaaaa a", 1, ".1111111111."},
		{"two wipes", "aaaaaaaaaa aaaaaaaaaa", 1, "0000000000aaaaaaaaaa"},
		{"all three", "aaa", 0, "000"},
		{"both", "aa", 0, ".."},
		{"three long before the last", "aaa a", 0, "...."},
	} {
		for _, oneByOne := range []bool{false, true} {
			var all []*Removal
			at := time.Unix(1e9, 0)
			for _, author := range c.removals {
				if at = at.Add(time.Second); author == ' ' {
					at = at.Add(Window)
					continue
				}
				if oneByOne {
					MarkWipes(all, 1)
				}
				all = append(all, &Removal{Source: Source{Author: string(author)}, Rev: note.ID{"0123456789abcdefghijk"[len(all)]}, Made: at})
			}
			MarkWipes(all, c.textsLeft)
			got := ""
			for _, r := range all {
				got += string(max(r.Wipe[0], '.'))
			}
			if got != c.want {
				t.Errorf("%s, one by one %t: got %s, want %s", c.name, oneByOne, got, c.want)
			}
		}
	}
}
