package history_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
)

const declined = "(declined)"

func terms(asked bool) history.Terms {
	return history.Terms{
		Asked:    asked,
		Held:     func(history.Version) hold.Reason { return "" },
		JustGone: func(*history.Note) bool { return false },
	}
}

func (v *vault) merge(asked bool) history.Merge { return v.Merge(v.Versions(), terms(asked)) }

// merged returns the texts that a merge leaves of n.md, each after NAME/ if it goes to another note. A
// deletion is a dash.
func (v *vault) merged(asked bool) string {
	m := v.merge(asked)
	switch {
	case m.Settles() == 0 && errors.Is(m.Obstacle(), history.ErrConflict):
		return declined
	case m.Settles() == 0 && m.Obstacle() != nil:
		return m.Obstacle().Error()
	}
	return join(m.Outcomes, " ", func(o history.Outcome) string {
		if o.Moved != nil {
			return stem(o.Moved.Path()) + "/" + letters(o.Body)
		}
		return letters(o.Body) + when(o.Heads()[0].Deleted(), "-")
	})
}

func TestVersionsAreMergedAgainstWhatTheyStartedFrom(t *testing.T) {
	for _, test := range []struct{ name, history, unasked, asked string }{
		{"different lines", "a=pq b<a=opq +c<a=pqr", "opqr", "opqr"},
		{"three versions", "a=pr b<a=opr c<a=pqr +d<a=prs", "opqrs", "opqrs"},
		{"the nearest ancestor counts", "a=p b<a=pq c<b=p +d<b=opq", "op", "op"},
		{"several are merged first", "a=p b<a=op c<a=pq d<b,c=pq e<b,c=op", "p", "p"},
		{"the same line", "a=pqr b<a=pxr +c<a=pyr", declined, declined},
		{"no common past", "a=pq +b=pr", declined, "pqr"},
		{"a deletion", "a=pq b<a +c<a=pqr", declined, declined},
		{"deleted and begun again", "a=pq b<a c<b=opq +d<a=pqr", declined, "opqr"},
		{"deleted and restored", "a=pq b<a c<b=pq:restore +d<a=pqr", "pqr", "pqr"},
		{"restored to a text that the log skips", "a=pq b<a~x c<b=opq:restore +d<a=pqr", declined, "opqr"},

		{"an ancestor that was never published", "a=p c<a~b=opq d<a~b=pqr", "opqr", "opqr"},
		{"and a line that may have been put back since", "a=pq c<a~b=opq d<a~b=pr", declined, "opr"},
		{"unless the true base is here", "a=pq +b<a=p +c<b=opq +d<b=pr c<a~b=opq d<a~b=pr", "opqr", "opqr"},
		{"which also keeps a withdrawn line out", "a=p +b<a=pq +c<b=op +d<b=pqr c<a~b=op d<a~b=pqr", "opr", "opr"},
		{"or a side is a draft", "a=pq +b<a=p +c<b=opq c<a~b=opq +d<b=pr", "opqr", "opqr"},
		{"or an automatic merge", "a=pq +b<a=p +c<b=opq +d<b=pr c<a~b=opq d<a~b=pr e<a=npq +f<c,e=nopq:merge", "nopqr", "nopqr"},
		{"no published ancestor at all", "c~b=pq d~b=pr", declined, "pqr"},

		{"two that clash with mine", "a=pqr b<a=pxr c<a=pyr d<c=opyr e<c=pyrs", "pxr opyrs", "pxr opyrs"},
		{"a deletion among many", "a=pq b<a=opq c<a d<a=pqr", "opqr -", "opqr -"},

		{"an empty version", "a=pq b<a= +c<a=pqr", "pqr", "pqr"},
		{"an empty version with no common past", "a= +b=pq", "pq", "pq"},
		{"an empty version among many", "a=p b<a=pq c<b= d<a=op e<b=pqr", "opqr", "opqr"},
		{"emptied after an addition that another machine may have", "a=p b<a=pq c<b= +d<a=op", declined, "op"},
		{"an empty version and a deletion", "a=pq b<a= +c<a", declined, declined},
		{"an empty version and a move", "a=pq b<a>z z/c=pq>n +d<a=", "z/pq", "z/pq"},

		{"a move", "a=pq b<a>z z/c=pq>n +d<a=pqr", "z/pqr", "z/pqr"},
		{"a move and an edit", "a=pq b<a>z z/c=pq>n z/d<c=opq +e<a=pqr", "z/opqr", "z/opqr"},
		{"a move made here", "a=pq +z/b=pq>n +c<a>z d<a=pqr", "z/pqr", "z/pqr"},
		{"a move against two edits", "a=pq b<a>z z/c=pq>n d<a=opq +e<a=pqr", "z/opqr", "z/opqr"},
		{"moves to two names", "a=pq b<a>y y/c=pq>n d<a>z z/e=pq>n +f<a=pqr", declined, declined},
		{"a conflict under the new name", "a=pq b<a>z z/c=pq>n z/d=s +e<a=pqr", declined, declined},
		{"the new name was given to other text", "a=pq b<a>z z/c=pq>n z/d<c z/e<d=opq +f<a=pqr", declined, declined},
		{"another note was moved over it", "a=pq x/b=opq x/c<b>n d<a=opq>x +e<a=pqr", declined, declined},
		{"a second note came from the old name", "a=pq b<a>z z/c=pq>n z/d<c=opq>n +e<a=pqr", declined, declined},
		{"a new note has the old name", "a=pq b<a>z z/c=pq>n d<b=opq +e<a=pqr", declined, declined},
		{"a move before they parted", "x/a=pq x/b<a>n c=pq>x d<c=opq +e<c=pqr", "opqr", "opqr"},
	} {
		t.Run(test.name, func(t *testing.T) {
			v := newVault(t, test.history)
			if unasked, asked := v.merged(false), v.merged(true); unasked != test.unasked || asked != test.asked {
				t.Errorf("got %q unasked and %q asked, want %q and %q", unasked, asked, test.unasked, test.asked)
			}
		})
	}
}

func TestAMergeAsksForAMissingBaseUnlessItWasForgotten(t *testing.T) {
	v := newVault(t, "a=pq b<a=opq c<a=pqr")
	delete(v.bodies, note.Sum(text("pq")))
	if m := v.merge(true); spellAll(history.Version(m.Missing)) != "a" || len(m.Clashes) > 0 {
		t.Errorf("got %+v", m)
	}
	if m := v.play("d:purge").merge(true); !errors.Is(m.Obstacle(), history.ErrConflict) || len(m.Clashes) == 0 {
		t.Errorf("after a purge got %+v", m)
	}
}

func TestTheBasesOfAllVersionsAreAskedForAtOnce(t *testing.T) {
	v := newVault(t, "a=p b<a=op c<a=pq d<c~x=pqr e<c~x=pqs")
	delete(v.bodies, note.Sum(text("p")))
	delete(v.bodies, note.Sum(text("pq")))
	for _, asked := range []bool{false, true} {
		if missing := history.Version(v.Needs(v.Versions(), terms(asked))); len(missing) != 2 || !missing.Has(id("a")) || !missing.Has(id("c")) {
			t.Errorf("it needs %s", spellAll(missing))
		}
	}
}

func TestOnlyAMergeThatWasAskedForInventsALine(t *testing.T) {
	v := newVault(t, "")
	v.pullText(id("a"), nil, "may read files in the scratch folder\n")
	v.pullText(id("b"), ids("a"), "may delete files in the scratch folder\n")
	v.pullText(id("c"), ids("a"), "may read files in the home folder\n")
	if unasked, asked := v.merged(false), v.merged(true); unasked != declined || asked == declined {
		t.Errorf("got %q unasked and %q asked", unasked, asked)
	}
}

func (v *vault) pullText(id note.ID, parents []note.ID, text string) {
	v.pull(note.Revision{Path: "n.md", ID: id, Parents: parents, Kind: note.Save}.WithBody([]byte(text)), []byte(text))
}

func TestAnEmptyTextYieldsToAWrittenOne(t *testing.T) {
	for _, strength := range []merge.Strength{merge.Loose, merge.Strict} {
		for _, empty := range []string{"", " \r\n\t\n", "\ufeff\n", "\xff\xfe"} {
			for _, base := range [][]byte{nil, text("pq")} {
				one, _ := history.MergeText(strength, base, []byte(empty), text("px"))
				other, _ := history.MergeText(strength, base, text("px"), []byte(empty))
				if letters(one) != "px" || letters(other) != "px" {
					t.Errorf("%q from %q gives %q and %q", empty, base, one, other)
				}
			}
		}
	}
}

func TestHundredsOfCommonAncestorsAreNoTangle(t *testing.T) {
	v, all := newVault(t, "a=p"), []note.ID{}
	for i := range 250 {
		all = append(all, id(fmt.Sprint("v", i)))
		v.pullText(all[i], ids("a"), []string{"p\nq\n", "o\np\n"}[i%2])
	}
	v.pullText(id("b"), all, "n\no\np\nq\n")
	v.pullText(id("c"), all, "o\np\nq\nr\n")
	if got := v.merged(true); got != "nopqr" {
		t.Errorf("got %q", got)
	}
}

func TestAPreviewTriesVersionsOnlyAgainstMine(t *testing.T) {
	v := newVault(t, "a=pqr")
	for i := range 100 {
		v.pullText(id(fmt.Sprint("v", i)), ids("a"), fmt.Sprintf("p\n%d\nr\n", i))
	}
	preview := terms(true)
	preview.Preview = true
	m := v.play("b<a=opqr c<a=pqrs").Merge(v.Versions(), preview)
	if got := letters(m.Outcomes[0].Body); got != "op0rs" || len(m.Outcomes) != 100 || len(m.Clashes) > 300 {
		t.Errorf("got %q among %d versions, after %d clashes", got, len(m.Outcomes), len(m.Clashes))
	}
}

func TestEveryMachineThatIsAskedMakesTheSameText(t *testing.T) {
	v := newVault(t, "a=p b<a=pqt c<a=pr d<a=ps e<c,d=prs:merge f<c=pru g<d=psv")
	versions, texts := v.Versions(), map[string]bool{}
	for i := range versions {
		m := v.Merge(slices.Concat(versions[i:], versions[:i]), terms(true))
		texts[string(m.Outcomes[0].Body)] = m.Obstacle() == nil
	}
	if len(texts) != 1 || slices.Contains(slices.Collect(maps.Values(texts)), false) {
		t.Errorf("got %v", texts)
	}
}

// The other machine plays an earlier version: it puts two additions in the other order, and so takes its own
// text for the base and yields this machine's. In each round both merge before either hears of the other's.
func TestMachinesThatMergeDifferentlyDoNotSwapForEver(t *testing.T) {
	v := newVault(t, "a=p b<a=pq c<a=pr")
	here := v.merge(false).Outcomes[0].Body
	there := slices.Concat(here[:2], here[4:], here[2:4])
	for round := 0; v.InConflict(); round++ {
		if round == 2 {
			t.Fatal("they are still merging")
		}
		theirs := note.Revision{Path: "n.md", Kind: note.Merge, Parents: v.Heads().IDs()}.WithBody(there)
		theirs.ID = history.MergeID(theirs.Parents, theirs.Body)
		v.RecordMerge(v.merge(false), "")
		mine := v.outgoing()
		v.pull(theirs, there)
		for _, entry := range mine {
			there = v.bodies[entry.Body]
			v.pull(entry, there)
		}
	}
	if v.Heads().Body() != note.Sum(here) {
		t.Errorf("the note is not this machine's merge")
	}
}

func TestMergesOfTheSameEntriesWithDifferentDraftsAreMerged(t *testing.T) {
	if got := newVault(t, "a=q b<a=pq c<a=qr d<b,c~x=opqr:merge e<b,c~y=pqrs:merge").merged(false); got != "opqrs" {
		t.Errorf("got %q", got)
	}
}

func TestAMergeOfMoreThanAnEntryCanNameStillNamesTheHeads(t *testing.T) {
	v, parents := newVault(t, "a=p"), ids("a")
	for i := range note.MaxLinks {
		parents = append(parents, id(fmt.Sprint("v", i)))
		v.pullText(parents[i+1], parents[i:i+1], "q\n")
	}
	v.Draft(note.Revision{Path: "n.md", Kind: note.Merge, Parents: parents}.WithBody(text("r")), text("r"))
	if named := v.outgoing()[0].Parents; len(named) != note.MaxLinks || !slices.Contains(named, parents[note.MaxLinks]) {
		t.Errorf("it names %d parents", len(named))
	}
}

func TestAnAutomaticMergeHasTheIDThatTheFormatGives(t *testing.T) {
	for _, test := range []struct{ name, history, program, path, parents string }{
		{"two edits", "a=pq b<a=opq c<a=pqr", "", "n.md", "b,c"},
		{"in the other order", "a=pq c<a=pqr b<a=opq", "", "n.md", "b,c"},
		{"across a move", "a=pq b<a>z z/c=opq>n d<a=pqr", "", "z.md", "b,c,d"},
		{"but not one that was asked for", "a=pq b<a=opq c<a=pqr", "ohmem", "n.md", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			v, body, want := newVault(t, test.history), note.Sum(text("opqr")), id("new")
			if test.parents != "" {
				var data []byte
				for _, parent := range ids(test.parents) {
					data = append(data, parent[:]...)
				}
				sum := note.Sum(slices.Concat(data, body[:]))
				want = note.ID(sum[:16])
			}
			v.RecordMerge(v.merge(false), test.program)
			if heads := v.edit(test.path).Heads(); len(heads) != 1 || heads[0].ID != want || heads.Body() != body || v.InConflict() {
				t.Errorf("got the heads %v, want %v; in conflict: %v", heads.IDs(), want, v.InConflict())
			}
		})
	}
}
