package merge

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// mergeBothWays fails unless the order of the sides makes no difference.
func mergeBothWays(t *testing.T, base, ours, theirs string) (string, bool) {
	t.Helper()
	merged, err := Loose.Merge([]byte(base), []byte(ours), []byte(theirs))
	swapped, errSwapped := Loose.Merge([]byte(base), []byte(theirs), []byte(ours))
	if string(merged) != string(swapped) || fmt.Sprint(err) != fmt.Sprint(errSwapped) {
		t.Fatalf("got %q, %v but with the sides swapped %q, %v", merged, err, swapped, errSwapped)
	}
	if declined := new(Declined); err != nil && (!errors.As(err, &declined) || merged != nil) {
		t.Fatalf("a refusal came as %T, with the text %q", err, merged)
	}
	return string(merged), err == nil
}

var (
	stampLine = regexp.MustCompile(`(?m)^\s*modified:.*$`)
	padding   = regexp.MustCompile(`\s*\|\s*`)
	dashes    = regexp.MustCompile(`-+`)
	anyWord   = regexp.MustCompile(`[\pL\pN]+`)
)

// census counts lines and words, with none of the merge's own code.
func census(text string) (lines, words map[string]int) {
	lines, words = map[string]int{}, map[string]int{}
	text = stampLine.ReplaceAllString(strings.TrimPrefix(text, "\ufeff"), "")
	for l := range strings.Lines(text) {
		if l = strings.TrimRight(l, " \t\r\n"); strings.HasPrefix(strings.TrimSpace(l), "|") {
			l = dashes.ReplaceAllString(padding.ReplaceAllString(l, "|"), "-")
		}
		lines[l]++
	}
	delete(lines, "")
	delete(lines, "```")
	for _, word := range anyWord.FindAllString(text, -1) {
		words[word]++
	}
	return lines, words
}

func checkProperties(t *testing.T, base, ours, theirs, merged string) {
	t.Helper()
	o, oWords := census(base)
	a, aWords := census(ours)
	b, bWords := census(theirs)
	got, gotWords := census(merged)
	fail := func(what, text string) {
		t.Helper()
		t.Fatalf("%s: %q\nbase   %.900q\nours   %.900q\ntheirs %.900q\nmerged %.900q", what, text, base, ours, theirs, merged)
	}
	for _, words := range []map[string]int{aWords, bWords} {
		for word, n := range words {
			if n > oWords[word] && gotWords[word] == 0 {
				fail("lost an added word", word)
			}
		}
	}
	for l, n := range got {
		if o[l] > 0 && (a[l] == 0 && b[l] <= o[l] || b[l] == 0 && a[l] <= o[l]) {
			fail("brought back a removed line", l)
		}
		if n > max(1, a[l], b[l], a[l]+b[l]-o[l]) {
			fail("repeated a line", l)
		}
	}
}

// A writer makes random notes and edits. One with a small vocabulary repeats
// words and lines, which is what leads an alignment astray.
type writer struct {
	*rand.Rand
	vocabulary int
}

func (w writer) word() string { return fmt.Sprint("w", w.IntN(w.vocabulary)) }

func (w writer) words() string { return w.word() + " " + w.word() + " " + w.word() + " " + w.word() }

func (w writer) block() []string {
	switch w.IntN(7) {
	case 0:
		return []string{"", "## " + w.word(), "", w.words()}
	case 1:
		return []string{"", "| a | b |", "|---|---|", "| " + w.word() + " | " + w.words() + " |"}
	case 2:
		return []string{"", "```\n" + w.words() + "\n```"}
	case 3:
		return []string{"- " + w.words(), "  - " + w.words()}
	case 4:
		return []string{"", w.words(), w.words()}
	}
	return []string{"- " + w.words()}
}

func (w writer) note() []string {
	lines := []string{"# Title"}
	for range 1 + w.IntN(8) {
		lines = append(lines, w.block()...)
	}
	return lines
}

func (w writer) edit(lines []string) []string {
	lines = slices.Clone(lines)
	for n := 1 + w.IntN(3); n > 0 && len(lines) > 1; n-- {
		switch i := w.IntN(len(lines)); w.IntN(5) {
		case 0:
			lines = slices.Delete(lines, i, i+1)
		case 1:
			moved := lines[i]
			lines = slices.Delete(lines, i, i+1)
			lines = slices.Insert(lines, w.IntN(len(lines)+1), moved)
		case 2:
			if found := anyWord.FindAllStringIndex(lines[i], -1); found != nil {
				at := found[w.IntN(len(found))]
				lines[i] = lines[i][:at[0]] + w.word() + lines[i][at[1]:]
			}
		default:
			lines = slices.Insert(lines, i+1, w.block()...)
		}
	}
	return lines
}

func textOf(lines []string) string { return strings.Join(lines, "\n") + "\n" }

func TestRandomEditsKeepTheProperties(t *testing.T) {
	const runs = 1500
	settled := 0
	for seed := range uint64(runs) {
		w := writer{rand.New(rand.NewPCG(seed, 0)), []int{2, 20, 1 << 30}[seed%3]}
		base := w.note()
		common := base
		if w.IntN(3) == 0 {
			common = w.edit(base)
		}
		o, a, b := textOf(base), textOf(w.edit(common)), textOf(w.edit(common))
		if merged, ok := mergeBothWays(t, o, a, b); ok {
			settled++
			checkProperties(t, o, a, b, merged)
		}
	}
	if t.Logf("settled %d of %d", settled, runs); settled < runs/2 {
		t.Error("the properties hold too cheaply: most merges were declined")
	}
}

func TestASideWithAllTheChangesIsReturned(t *testing.T) {
	const runs = 1000
	settled := 0
	for seed := range uint64(runs) {
		w := writer{rand.New(rand.NewPCG(seed, 1)), 1 << 30}
		base := w.note()
		some := w.edit(base)
		all := slices.Insert(slices.Clone(some), 1+w.IntN(len(some)), "- "+w.words())
		if i := w.IntN(len(all)); strings.HasPrefix(all[i], "- ") && slices.Contains(base, all[i]) {
			all = slices.Delete(all, i, i+1)
		}
		if merged, ok := mergeBothWays(t, textOf(base), textOf(all), textOf(some)); ok {
			if settled++; merged != textOf(all) {
				t.Fatalf("base %q\nsome %q\nall  %q\ngot  %q", textOf(base), textOf(some), textOf(all), merged)
			}
		}
	}
	if t.Logf("settled %d of %d", settled, runs); settled < runs*8/10 {
		t.Error("too many were declined")
	}
}

func FuzzMerge(f *testing.F) {
	for _, c := range merges {
		f.Add(c.base, c.ours, c.theirs)
	}
	for _, c := range refusals {
		f.Add(c.base, c.ours, c.theirs)
	}
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		if merged, ok := mergeBothWays(t, base, ours, theirs); ok {
			checkProperties(t, base, ours, theirs, merged)
		}
	})
}
