package lines

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// dropped places the lines that each text lacks of the one before, unless they start with "mine".
func dropped(texts ...string) (placed []Placed) {
	for i := 1; i < len(texts); i++ {
		old, saved := []byte(texts[i-1]), Of([]byte(texts[i]))
		lost := slices.DeleteFunc(Of(old).Without(saved), func(line string) bool { return strings.HasPrefix(line, "mine") })
		placed = append(placed, Place(old, lost, saved)...)
	}
	return placed
}

func TestLinesGoBackWhereTheyStood(t *testing.T) {
	const asBefore = "(as before)"
	for _, c := range []struct{ name, saves, want string }{
		{"first", "x|a| > a|", asBefore},
		{"middle", "a|x|y|b| > a|b|", asBefore},
		{"last", "a|x| > a|", asBefore},
		{"all", "x||y| > ", asBefore},
		{"indented", "a|  x |b| > a|b|", asBefore},
		{"beside the save's own", "a|x|b| > new|a|b|more|", "new|a|x|b|more|"},
		{"before the save's addition", "a|x| > a|new|", "a|x|new|"},
		{"after a line that has moved", "a|x|b| > b|a|", "b|a|x|"},
		{"before its follower", "a|mine|x|b| > a|new|b|", "a|new|x|b|"},
		{"with no neighbour left", "mine|x|mine too|a| > a|new|", "a|new|x|"},
		{"below new front matter", "x|a| > ---|k: v|---|a|", "---|k: v|---|x|a|"},

		{"a paragraph", "a||x||b| > a||b|", asBefore},
		{"a paragraph whose gaps stayed", "a||x||b| > a|||b|", asBefore},
		{"the first paragraph", "x||a| > a|", asBefore},
		{"the last paragraph", "a||x| > a|", asBefore},
		{"the top of a list", "# h||- x|- y|- a| > # h||- a|", asBefore},
		{"the end of a list", "- a|- x||# h| > - a||# h|", asBefore},
		{"apart from a new paragraph", "a||x| > a||new|", "a||x||new|"},

		{"a block of code above another", "a|```|x|```|b|```|c|```| > a|b|```|c|```|", asBefore},
		{"a block of code that touches another", "```|x|```|```|c|```| > ```|c|```|", asBefore},
		{"one of two equal lines", "a|x|b|x|c| > a|b|x|c|", asBefore},
		{"after the second of equal lines", "-|a|-|x|-|b| > -|a|-|-|b|", asBefore},
		{"after equal lines, of which one was lost", "a|-|b|-|x|c|-|d| > a|b|-|c|-|d|", asBefore},

		{"two saves, downwards", "a|x|y|b| > a|y|b| > a|b|", asBefore},
		{"two saves, upwards", "a|x|y|b| > a|x|b| > a|b|", asBefore},
		{"a later save took both neighbours", "a|x|y|z|b| > a|x|z|b| > a|b|", asBefore},
		{"two saves of equal lines", "a|x|b|x| > a|x|b| > a|b|", asBefore},
		{"one is back already", "a|x|y|z| > a| > a|y|", asBefore},
		{"all are back", "a|x| > a| > x|a", "x|a"},

		{"the last line has no ending", "a|x|b > a|b", asBefore},
		{"it needs one now", "a|x| > a", asBefore},
	} {
		texts := strings.Split(strings.ReplaceAll(c.saves, "|", "\n"), " > ")
		want := strings.ReplaceAll(strings.Replace(c.want, asBefore, texts[0], 1), "|", "\n")
		if got, ok := PutBack(dropped(texts...), []byte(texts[len(texts)-1])); string(got) != want || !ok {
			t.Errorf("%s: got %q, want %q", c.name, got, want)
		}
	}
}

func TestLinesGoBackInTheFormThatTheNoteHasNow(t *testing.T) {
	const refused, mark16 = "", "\xff\xfe"
	for _, c := range []struct{ name, old, saved, want string }{
		{"CRLF", "a\r\n\r\nx\r\n", "a\r\n", "a\r\n\r\nx\r\n"},
		{"CR", "a\rx\r", "a\r", "a\rx\r"},
		{"LF to CRLF", "a\nx\n", "a\r\n", "a\r\nx\r\n"},
		{"mixed endings", "a\nx\nb\r\n", "a\nb\r\n", "a\nx\nb\r\n"},
		{"below a byte order mark", "\xef\xbb\xbfx\na\n", "\xef\xbb\xbfa\n", "\xef\xbb\xbfx\na\n"},
		{"UTF-16", mark16 + utf16("a\né\n"), mark16 + utf16("a\n"), mark16 + utf16("a\né\n")},
		{"UTF-16 to UTF-8", mark16 + utf16("a\né\n"), "a\n", "a\né\n"},
		{"UTF-16 without a mark to UTF-8", utf16("à\né\n"), "à\n", "à\né\n"},
		{"Latin-1", "\xe0\n\xe9\n", "\xe0\n", "\xe0\n\xe9\n"},
		{"Latin-1 that is left as ASCII", "a\n\xe9\n", "a\n", "a\n\xe9\n"},
		{"Latin-1 to UTF-8", "\xe0\n\xe9\n", "à\n", "à\né\n"},
		{"Latin-1 to UTF-16", "a\n\xe9\n", mark16 + utf16("a\n"), mark16 + utf16("a\né\n")},
		{"UTF-8 to Latin-1", "à\né\n", "\xe0\n", "\xe0\n\xe9\n"},
		{"Shift JIS", "\x93\xfa\n\x96\x7b\x81\x40\n", "\x93\xfa\n", "\x93\xfa\n\x96\x7b\x81\x40\n"},
		{"UTF-8 with a damaged character", "à\xff\né\n", "à\xff\n", "à\xff\né\n"},
		{"Latin-1 lacks the character", "à\n日\n", "\xe0\n", refused},
		{"UTF-16 without a mark", utf16("a\nx\n"), utf16("a\n"), refused},
		{"UTF-16 that is cut short", mark16 + utf16("a\nx\n"), mark16 + utf16("a\n") + "b", refused},
	} {
		if got, ok := PutBack(dropped(c.old, c.saved), []byte(c.saved)); string(got) != c.want || ok != (c.want != refused) {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, ok, c.want)
		}
	}
}

func TestALineIsMissingUntilTheNoteHasEnoughLikeIt(t *testing.T) {
	placed := dropped("x\n  caf\xe9\nx\n", "x\n")
	for body, want := range map[string]string{"x": "  café|x", "x\nx": "  café", "café\r\nx": "x", "x\nx\ncafé": ""} {
		var got Text
		for _, p := range Missing(placed, []byte(body)) {
			got = append(got, p.String())
		}
		if spell(got) != want {
			t.Errorf("%q lacks %q, want %q", body, got, want)
		}
	}
}

func TestPutBackOnlyAddsAndAddsAllThatIsMissing(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		pool := []string{"", "", " ", "```", "---", "a", "  a", "b", "café", "d", "e", "f", "g", "mine"}
		ending := []string{"\n", "\r\n", "\r"}[random.IntN(3)]
		var note, texts []string
		for range 2 + random.IntN(3) {
			note = slices.DeleteFunc(note, func(string) bool { return random.IntN(3) == 0 })
			for range random.IntN(12 / (1 + 2*len(texts))) {
				note = slices.Insert(note, random.IntN(len(note)+1), pool[random.IntN(len(pool))])
			}
			texts = append(texts, strings.Join(note, ending)+ending[:random.IntN(2)*len(ending)])
		}
		saved := []byte(texts[len(texts)-1])
		var placed []Placed
		for i := 1; i < len(texts); i++ { // as the ledger keeps them
			placed = Missing(append(placed, dropped(texts[i-1], texts[i])...), []byte(texts[i]))
		}
		got, ok := PutBack(placed, saved)
		want := Of(saved)
		for _, p := range placed {
			want = append(want, keyOf(p.Text))
		}
		if !ok || !(Change{want, Of(got)}).Empty() || !keeps(decode(saved).lines, decode(got).lines) {
			t.Fatalf("seed %d: after %q, got %q, %v", seed, texts, got, ok)
		}
	}
}

// keeps reports whether some lines are all among others, in order and unaltered. The last may have gained an ending.
func keeps(old, now []string) bool {
	for _, line := range now {
		if len(old) > 0 && (line == old[0] || len(old) == 1 && bare(line) == old[0]) {
			old = old[1:]
		}
	}
	return len(old) == 0
}

// If the cost grew with the lines times the note, this would take minutes.
func TestEveryOtherLineOfTheLargestNoteGoesBack(t *testing.T) {
	var old, saved strings.Builder
	for i := 0; old.Len() < 1<<20-50; i++ {
		fmt.Fprintf(&old, "kept %d\nlost %d\n", i%1000, i)
		fmt.Fprintf(&saved, "kept %d\n", i%1000)
	}
	if got, _ := PutBack(dropped(old.String(), saved.String()), []byte(saved.String())); string(got) != old.String() {
		t.Error("the note is not as it was")
	}
}
