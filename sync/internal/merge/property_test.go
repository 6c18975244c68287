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
func mergeBothWays(t *testing.T, strength Strength, base, ours, theirs string) (string, error) {
	t.Helper()
	merged, err := strength.Merge([]byte(base), []byte(ours), []byte(theirs))
	swapped, errSwapped := strength.Merge([]byte(base), []byte(theirs), []byte(ours))
	if string(merged) != string(swapped) || fmt.Sprint(err) != fmt.Sprint(errSwapped) {
		t.Fatalf("got %q, %v but with the sides swapped %q, %v", merged, err, swapped, errSwapped)
	}
	if declined := new(Declined); err != nil && (!errors.As(err, &declined) || merged != nil) {
		t.Fatalf("a refusal came as %T, with the text %q", err, merged)
	}
	return string(merged), err
}

// mergeChecked reports which strengths settle a case, and fails unless their result has the properties.
func mergeChecked(t *testing.T, base, ours, theirs string) (loose, strict bool) {
	t.Helper()
	merged, err := mergeBothWays(t, Loose, base, ours, theirs)
	strictly, errStrict := mergeBothWays(t, Strict, base, ours, theirs)
	if err == nil {
		checkProperties(t, base, ours, theirs, merged)
	}
	if errStrict != nil {
		return err == nil, false
	}
	if err != nil || strictly != merged {
		t.Fatalf("the strict merge gave %q, and the loose one %q, %v", strictly, merged, err)
	}
	a, _ := census(ours)
	b, _ := census(theirs)
	got, _ := census(strictly)
	for l := range got {
		if a[l]+b[l] == 0 {
			t.Fatalf("the strict merge invented %q\nbase   %.900q\nours   %.900q\ntheirs %.900q", l, base, ours, theirs)
		}
	}
	return true, true
}

var (
	stampLine = regexp.MustCompile(`(?mi)^\W*(last.?\w+|modified|updated\w*)\W*:.*$`)
	stepMark  = regexp.MustCompile(`(?m)^([ \t]*)\d+[.)]( |$)`)
	padding   = regexp.MustCompile(`\s*\|\s*`)
	dashes    = regexp.MustCompile(`-+`)
	anyWord   = regexp.MustCompile(`[\pL\pN]+`)
)

// census counts lines and words, with none of the merge's own code.
func census(text string) (lines, words map[string]int) {
	lines, words = map[string]int{}, map[string]int{}
	text = stampLine.ReplaceAllString(strings.TrimPrefix(text, "\ufeff"), "")
	text = stepMark.ReplaceAllString(text, "$1-$2")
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

func newWriter(seed uint64, vocabulary int) writer {
	return writer{rand.New(rand.NewPCG(seed, 0)), vocabulary}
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
		w := newWriter(seed, []int{2, 20, 1 << 30}[seed%3])
		base := w.note()
		common := base
		if w.IntN(3) == 0 {
			common = w.edit(base)
		}
		if loose, _ := mergeChecked(t, textOf(base), textOf(w.edit(common)), textOf(w.edit(common))); loose {
			settled++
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
		w := newWriter(seed, 1<<30)
		base := w.note()
		some := w.edit(base)
		// A removal and an addition together could pass for a rewrite.
		all, i := slices.Clone(some), w.IntN(len(some))
		if strings.HasPrefix(all[i], "- ") && slices.Contains(base, all[i]) {
			all = slices.Delete(all, i, i+1)
		} else {
			all = slices.Insert(all, i+1, "- "+w.words())
		}
		if merged, err := mergeBothWays(t, Loose, textOf(base), textOf(all), textOf(some)); err == nil {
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
	for _, c := range slices.Concat(merges, inventions) {
		f.Add(c.base, c.ours, c.theirs)
	}
	for _, c := range refusals {
		f.Add(c.base, c.ours, c.theirs)
	}
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		mergeChecked(t, base, ours, theirs)
	})
}
