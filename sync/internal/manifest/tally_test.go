package manifest

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ohmem/sync/internal/note"
)

func tallyOf(t *testing.T, revisions ...note.Revision) (tally Tally, heads, forgotten []note.ID) {
	for _, entry := range entriesOf(t, revisions...) {
		must(t, tally.Add(entry))
	}
	texts := tally.Texts()
	slices.SortFunc(texts, func(a, b Text) int { return a.ID.Compare(b.ID) })
	for _, text := range texts {
		if text.Head {
			heads = append(heads, text.ID)
		}
		if text.Forgotten {
			forgotten = append(forgotten, text.ID)
		}
	}
	return tally, heads, forgotten
}

func TestATallyFindsTheNotesHeadsAndForgottenTextsOfEveryShapeOfEntry(t *testing.T) {
	revisions, _ := history()
	tally, heads, forgotten := tallyOf(t, revisions...)
	if diff := cmp.Diff([][]note.ID{ids(7, 10, 11, 12), ids(6)}, [][]note.ID{heads, forgotten}); diff != "" {
		t.Error(diff)
	}
	if tally.Notes() != 3 || !tally.LastChange.Equal(revisions[12].Time) || tally.End.Count != len(revisions) {
		t.Errorf("got %d notes, last changed at %v, in %d entries", tally.Notes(), tally.LastChange, tally.End.Count)
	}
	if !tally.HasAll(ids(1, 5, 14)) || tally.HasAll(ids(1, 0xd1)) {
		t.Error("it mistakes which revisions have an entry")
	}
}

func TestAPurgeSparesTheHeadsOfItsMomentAndWhatComesLater(t *testing.T) {
	save := func(n byte, parents, skips []note.ID) note.Revision {
		return note.Revision{ID: id(n), Path: "a.md", Kind: note.Save, Parents: parents, Supersedes: skips}.WithBody([]byte{n})
	}
	purge := note.Revision{ID: id(9), Path: "a.md", Kind: note.Purge, Supersedes: ids(5)}
	_, heads, forgotten := tallyOf(t, save(1, nil, nil), save(2, ids(1), ids(4)), purge,
		save(3, ids(2), nil), save(4, ids(1), nil), save(5, ids(1), nil), save(3, ids(5), nil))
	if diff := cmp.Diff([][]note.ID{ids(3, 5), ids(1)}, [][]note.ID{heads, forgotten}); diff != "" {
		t.Error(diff)
	}
}
