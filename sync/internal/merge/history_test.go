package merge

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A history is a graph of revisions, numbered in the order they were made.
type history struct {
	t        *testing.T
	strength Strength
	bodies   []string
	ancestry []*big.Int // by revision: the set of itself and its ancestors
	merges   map[[2]int]int
}

func (h *history) add(body string, parents ...int) int {
	ancestry := new(big.Int).SetBit(new(big.Int), len(h.bodies), 1)
	for _, p := range parents {
		ancestry.Or(ancestry, h.ancestry[p])
	}
	h.bodies, h.ancestry = append(h.bodies, body), append(h.ancestry, ancestry)
	return len(h.bodies) - 1
}

// merge uses the merge of the nearest common ancestors as its base.
func (h *history) merge(a, b int) int {
	a, b = min(a, b), max(a, b)
	if h.ancestry[b].Bit(a) == 1 {
		return b
	}
	if made, ok := h.merges[[2]int{a, b}]; ok {
		return made
	}
	base := 0
	for common := new(big.Int).And(h.ancestry[a], h.ancestry[b]); common.Sign() != 0; {
		nearest := common.BitLen() - 1
		common.AndNot(common, h.ancestry[nearest])
		base = h.merge(base, nearest)
	}
	body, err := h.strength.Merge([]byte(h.bodies[base]), []byte(h.bodies[a]), []byte(h.bodies[b]))
	if err != nil {
		h.t.Fatalf("%v\nbase   %q\nours   %q\ntheirs %q", err, h.bodies[base], h.bodies[a], h.bodies[b])
	}
	h.merges[[2]int{a, b}] = h.add(string(body), a, b)
	return h.merges[[2]int{a, b}]
}

// An index is a note that writers add lines to, between top and bottom.
type index struct {
	top, bottom, format string
	anywhere            bool
	saves               int // by each writer
	strength            Strength
}

func (x index) with(body, added string, r *rand.Rand) string {
	lines := slices.Collect(strings.Lines(strings.TrimSuffix(strings.TrimPrefix(body, x.top), x.bottom)))
	at := len(lines)
	if x.anywhere {
		at = r.IntN(at + 1)
	}
	return x.top + strings.Join(slices.Insert(lines, at, added), "") + x.bottom
}

func TestStaleWritersOnTwoMachinesKeepEveryLineOnce(t *testing.T) {
	for name, x := range map[string]index{
		"list":           {"# Index\n\n", "", "- writer %d note %d\n", false, 50, Loose},
		"list in a note": {"# Index\n\nNotes:\n\n- first\n", "\n## Other\n\nText.\n", "- [note %[2]d](w%[1]d/%[2]d.md)\n", true, 15, Loose},
		"table":          {"| who | what |\n|---|---|\n", "", "| w%d | %d |\n", true, 15, Loose},
		"log":            {"# Log\n\n", "", "writer %d finished step %d\n", false, 50, Loose},
		"paragraphs":     {"# Log\n", "", "\nWriter %d finished step %d.\n", false, 15, Loose},
		"strict index":   {"# Index\n\n", "", "- [w%[1]dn%[2]d](w%[1]dn%[2]d.md) a%[1]db%[2]d c%[1]dd%[2]d\n", false, 25, Strict},
		"strict log":     {"# Log\n\n", "", "- 1%d:%02d the job ran well\n", false, 15, Strict},
		"bare log":       {"", "", "w%d-%d\n", true, 15, Loose},
	} {
		t.Run(name, func(t *testing.T) {
			raceWriters(t, x, rand.New(rand.NewPCG(1, uint64(len(name)))))
		})
	}
}

func raceWriters(t *testing.T, x index, r *rand.Rand) {
	const writers = 8
	h := &history{t: t, strength: x.strength, merges: map[[2]int]int{}}
	h.add(x.top + x.bottom)
	var heads [2]int
	var inFlight [2][]int
	var read, saved [writers]int
	want, _ := census(h.bodies[0])
	for left := writers * x.saves; left > 0; {
		w := r.IntN(writers)
		here := w % 2
		if waiting := inFlight[here]; len(waiting) > 0 && r.IntN(3) == 0 {
			k := r.IntN(len(waiting))
			heads[here], inFlight[here] = h.merge(heads[here], waiting[k]), waiting[k+1:]
		}
		if saved[w] == x.saves {
			continue
		}
		added := fmt.Sprintf(x.format, w, saved[w])
		save := h.add(x.with(h.bodies[read[w]], added, r), read[w])
		heads[here] = h.merge(heads[here], save)
		inFlight[1-here] = append(inFlight[1-here], save, heads[here])
		read[w], saved[w], left = heads[here], saved[w]+1, left-1
		lines, _ := census(added)
		maps.Copy(want, lines)
	}
	final := h.bodies[h.merge(heads[0], heads[1])]
	got, _ := census(final)
	framed := strings.HasPrefix(final, x.top) && strings.HasSuffix(final, x.bottom)
	if !maps.Equal(got, want) || !framed || strings.Count(final, "\n") != strings.Count(h.bodies[0], "\n")+writers*x.saves*strings.Count(x.format, "\n") {
		t.Fatalf("want every line once, and nothing else changed; got %q", final)
	}
}
