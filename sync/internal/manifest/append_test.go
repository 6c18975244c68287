package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// A growingLog is a manifest beside the plain list that it should stand for.
type growingLog struct {
	Manifest
	shelf *shelf
	all   []Entry
}

// add appends entries that are small, since Append never looks inside one, and oddly spelled.
func (l *growingLog) add(t *testing.T, count, padding int) {
	before := len(l.all)
	for n := range count {
		l.all = append(l.all, fmt.Appendf(nil, `{ "<%s":%d}`, strings.Repeat("x", padding), before+n))
	}
	var err error
	l.Manifest, err = l.Append(l.all[before:], note.NewID(), l.shelf)
	must(t, err)
}

func (l *growingLog) check(t *testing.T) {
	data, err := l.Encode(note.NewID())
	must(t, err)
	m, err := Parse(data)
	must(t, err)
	var read []Entry
	for n, s := range m.Segments {
		entries, err := m.Open(n, l.shelf.packed[s.Key()])
		must(t, err)
		read = append(read, entries...)
	}
	if !slices.EqualFunc(append(read, m.Entries...), l.all, func(a, b Entry) bool { return bytes.Equal(a, b) }) {
		t.Fatal("the entries are not those that were appended")
	}
	if m.End() != (Position{}).After(l.all...) || len(m.Entries) > tailEntries || size(m.Entries) > tailBytes {
		t.Fatalf("the log ends at %v with %d entries unsealed", m.End(), len(m.Entries))
	}
}

func TestAppendKeepsEveryEntryAndTheChain(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, l := rand.New(rand.NewPCG(seed, 0)), growingLog{shelf: newShelf()}
			for range 12 {
				if random.IntN(6) == 0 {
					l.add(t, random.IntN(4), random.IntN(maxEntry-20))
				} else {
					l.add(t, random.IntN(2<<random.IntN(13)), 0)
				}
			}
			l.check(t)
		})
	}
}

func TestLargestEntriesMakeSegmentsThatCanBeRead(t *testing.T) {
	l := growingLog{shelf: newShelf()}
	l.add(t, 35, maxEntry-10)
	if l.check(t); len(l.Segments) != 2 {
		t.Errorf("%d segments", len(l.Segments))
	}
}

func TestSegmentListStaysShortAndRewritingCheap(t *testing.T) {
	for name, test := range map[string]struct {
		total  int
		pushes []int
	}{
		"small pushes":             {50_000, []int{25}},
		"small ones between large": {200_000, []int{1000, 500, 250, 130, 4200}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := growingLog{shelf: newShelf()}
			for i := 0; len(l.all) < test.total; i++ {
				l.add(t, test.pushes[i%len(test.pushes)], 0)
				if limit := len(l.all)/(segmentEntries/2) + 8; len(l.Segments) > limit {
					t.Fatalf("%d segments for %d entries", len(l.Segments), len(l.all))
				}
			}
			rewrites := float64(l.shelf.bytes) / float64(size(l.all))
			t.Logf("%d segments, and each entry written %.1f times", len(l.Segments), rewrites)
			if rewrites > math.Log2(segmentEntries/(tailEntries-keptEntries)) {
				t.Error("that is more than once for each doubling of a segment")
			}
		})
	}
}

func TestMachineThatKeepsUpNeedsNoSegment(t *testing.T) {
	l := growingLog{shelf: newShelf()}
	for range 100 {
		seen := len(l.all)
		if l.add(t, keptEntries, 0); l.Sealed(len(l.Segments)).Count > seen {
			t.Fatalf("entry %d was sealed as it arrived", seen)
		}
	}
}

func TestAppendLeavesItsReceiverAlone(t *testing.T) {
	l := growingLog{shelf: newShelf()}
	l.add(t, 200, 0)
	loser := l
	loser.all = slices.Clone(l.all)
	loser.add(t, 200, 1)
	l.check(t)
}

func TestAppendReportsASegmentThatItCannotJoin(t *testing.T) {
	l := growingLog{shelf: newShelf()}
	l.add(t, 200, 0)
	if _, err := l.Append(l.all, note.NewID(), newShelf()); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("missing: %v", err)
	}
	l.shelf.packed[l.Segments[0].Key()][20]++
	if _, err := l.Append(l.all, note.NewID(), l.shelf); !errors.Is(err, ErrInvalid) {
		t.Errorf("altered: %v", err)
	}
}
