package merge

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A part is a heading, a paragraph, an item or a code block. It keeps its slot when it is rewritten.
type part struct {
	slot int
	form string // with a * for its words
	text string
}

var forms = []string{"\n## *\n", "\n*.\n", "\n*.\n", "- *\n", "- *\n", "\n```\n*\n```\n"}

func (w writer) part(form string) part {
	return part{w.Int(), form, strings.Replace(form, "*", w.words(), 1)}
}

func (w writer) parts(count int) (parts []part) {
	for range count {
		parts = append(parts, w.part(forms[w.IntN(len(forms))]))
	}
	return parts
}

// revise removes, rewrites or adds. A removal beside an addition could pass for a rewrite.
func (w writer) revise(parts []part) []part {
	parts = slices.Clone(parts)
	i := w.IntN(len(parts))
	switch w.IntN(4) {
	case 0:
		return slices.Delete(parts, i, i+1)
	case 1:
		parts[i].text = w.part(parts[i].form).text
		return parts
	}
	for range 1 + w.IntN(2) {
		parts = slices.Insert(parts, w.IntN(len(parts)+1), w.parts(1+w.IntN(2))...)
	}
	return parts
}

func spell(parts []part) string {
	text := "# Title\n"
	for _, p := range parts {
		text += p.text
	}
	return text
}

// partsIn returns the parts that a text has, in its order.
func partsIn(text string, known []part) (found []part) {
	offset := func(p part) int { return strings.Index(text, strings.TrimSpace(p.text)+"\n") }
	found = slices.DeleteFunc(slices.Clone(known), func(p part) bool { return offset(p) < 0 })
	slices.SortFunc(found, func(a, b part) int { return offset(a) - offset(b) })
	return slices.Compact(found)
}

// headings returns the slot of the heading that each part is under.
func headings(parts []part) map[int]int {
	under, current := map[int]int{}, 0
	for _, p := range parts {
		if p.form == forms[0] {
			current = p.slot
		}
		under[p.slot] = current
	}
	return under
}

func slotsOf(parts []part, among map[int]int) (slots []int) {
	for _, p := range parts {
		if _, ok := among[p.slot]; ok {
			slots = append(slots, p.slot)
		}
	}
	return slots
}

func TestEachSidesOrderAndHeadingsAreKept(t *testing.T) {
	const runs = 3000
	settled := 0
	for seed := range uint64(runs) {
		w := newWriter(seed, 1<<30)
		base := w.parts(2 + w.IntN(5))
		ours, theirs := w.revise(base), w.revise(base)
		text, err := mergeBothWays(t, Loose, spell(base), spell(ours), spell(theirs))
		if err != nil {
			continue
		}
		settled++
		merged := partsIn(text, slices.Concat(ours, theirs))
		old, got := headings(base), headings(merged)
		for _, side := range [][]part{ours, theirs} {
			want := headings(side)
			misfiled := slices.ContainsFunc(side, func(p part) bool {
				_, inBase := old[p.slot]
				return !inBase && got[p.slot] != want[p.slot]
			})
			if misfiled || !slices.Equal(slotsOf(side, got), slotsOf(merged, want)) {
				t.Fatalf("seed %d\nbase   %q\nours   %q\ntheirs %q\nmerged %q", seed, spell(base), spell(ours), spell(theirs), text)
			}
		}
	}
	if t.Logf("settled %d of %d", settled, runs); settled < runs*2/3 {
		t.Error("the property holds too cheaply: too many merges were declined")
	}
}

func TestWhereBothSettleTheResultIsGits(t *testing.T) {
	const runs = 300
	agreed := 0
	for seed := range uint64(runs) {
		w := newWriter(seed, 1<<30)
		parts := w.parts(12)
		base, ours, theirs := spell(parts), spell(w.revise(parts)), spell(w.revise(parts))
		want, errGit := exec.Command("git", gitArguments(t, ours, base, theirs)...).Output()
		got, err := mergeBothWays(t, Strict, base, ours, theirs)
		if errGit != nil || err != nil {
			continue
		}
		if agreed++; got != string(want) {
			t.Fatalf("base   %q\nours   %q\ntheirs %q\ngot    %q\nwant   %q", base, ours, theirs, got, want)
		}
	}
	if t.Logf("agreed on %d of %d", agreed, runs); agreed < runs/2 {
		t.Error("too few were settled by both")
	}
}

func gitArguments(tb testing.TB, versions ...string) []string {
	args, dir := []string{"merge-file", "--stdout"}, tb.TempDir()
	for i, name := range []string{"ours", "base", "theirs"} {
		args = append(args, filepath.Join(dir, name))
		if err := os.WriteFile(args[len(args)-1], []byte(versions[i]), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return args
}
