package ledger

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// A shelf is one note in a cache that is kept in memory.
type shelf struct {
	*Ledger
	t      *testing.T
	rec    *Record
	stored map[slot][]byte
	texts  map[note.Hash][]byte // that must be readable after every commit
}

func newShelf(t *testing.T) *shelf {
	s := &shelf{t: t, stored: map[slot][]byte{}, texts: map[note.Hash][]byte{}}
	var err error
	s.Ledger, err = Open(Parts{Cache: shelfCache{s: s}, Files: noFiles{}, Now: time.Now, NewID: note.NewID, Saved: func() {}})
	s.ok(err)
	s.rec = s.Record("big.md")
	return s
}

type noFiles struct{}

func (noFiles) BeforeCommit() error { return nil }
func (noFiles) AfterCommit()        {}

type shelfCache struct {
	Cache
	s *shelf
}

func (c shelfCache) Get(table cache.Table, key string) ([]byte, error) {
	if value, ok := c.s.stored[slot{table, key}]; ok {
		return value, nil
	}
	return nil, cache.ErrNotFound
}

func (c shelfCache) Each(table cache.Table, prefix string, visit func(string, []byte) bool) error {
	for _, at := range slices.SortedFunc(maps.Keys(c.s.stored), func(a, b slot) int { return strings.Compare(a.key, b.key) }) {
		if at.table == table && strings.HasPrefix(at.key, prefix) {
			visit(at.key, c.s.stored[at])
		}
	}
	return nil
}

// Commit checks what a crash would leave just after it.
func (c shelfCache) Commit(writes ...cache.Write) error {
	for _, w := range writes {
		if c.s.stored[slot{w.Table, w.Key}] = w.Value; w.Value == nil {
			delete(c.s.stored, slot{w.Table, w.Key})
		}
	}
	for at, data := range c.s.stored {
		var p patch
		if at.table == cache.Patches {
			c.s.ok(decode(data, &p, codePatch))
			if c.s.stored[slot{cache.Bodies, c.s.rec.key(p.base[:])}] == nil || c.s.stored[slot{cache.Bodies, at.key}] != nil {
				c.s.t.Fatal("a patch has lost its base, or is stored whole as well")
			}
		}
	}
	return nil
}

func (s *shelf) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *shelf) save(text []byte) {
	s.ok(s.Update(s.rec, func(e Editor) {
		rev := e.Draft(note.Revision{Path: "big.md", Kind: note.Save, Parents: []note.ID{e.File().Rev}}.WithBody(text), text)
		e.SetBaseline(history.Baseline{Path: "big.md", Rev: rev.ID, Body: rev.Body}, false)
	}))
	if !s.rec.Uncommitted() {
		s.t.Fatal("a save passes for committed")
	}
	s.texts[note.Sum(text)] = text
}

func (s *shelf) keepOnly(keep func([]byte) bool) {
	maps.DeleteFunc(s.texts, func(_ note.Hash, text []byte) bool { return !keep(text) })
	s.ok(s.DropBodies(s.rec, func(hash note.Hash) bool { return s.texts[hash] != nil }, false, new(Space)))
}

// check reads every revision, and returns all that the cache holds of their texts.
func (s *shelf) check() (held []byte) {
	s.ok(s.Flush())
	for _, rev := range s.rec.Log() {
		locked, _ := s.rec.Body(rev.Body)
		committed, _ := s.CommittedText(s.rec.Name(), rev.ID)
		if want := s.texts[rev.Body]; !bytes.Equal(locked, want) || !bytes.Equal(committed, want) {
			s.t.Fatalf("revision %d reads as %d and %d bytes, want %d", rev.Order, len(locked), len(committed), len(want))
		}
	}
	for at, value := range s.stored {
		if at.table == cache.Bodies || at.table == cache.Patches {
			held = append(held, value...)
		}
	}
	return held
}

func journal(size int, ending string) (text []byte) {
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "- caf\xe9 number %d%s", i, ending)
	}
	return text
}

func TestSmallChangesToALargeNoteTakeLittleRoom(t *testing.T) {
	for name, ending := range map[string]string{"lines": "\n", "CRLF": "\r\n", "one line": " "} {
		s, text := newShelf(t), journal(100<<10, ending)
		for i := range 200 {
			if text = fmt.Appendf(slices.Clone(text), "- line %d%s", i, ending); ending != " " {
				copy(text, fmt.Sprint("updated: ", i))
			}
			s.save(text)
		}
		if size := len(s.check()); size > 5*len(text) {
			t.Errorf("%s: 200 revisions of %d bytes take %d", name, len(text), size)
		}
	}
}

func TestTextThatIsDroppedLeavesTheBaseOfWhatIsKept(t *testing.T) {
	const secret = "a password\n"
	s, text := newShelf(t), journal(2*patchFrom, "\n")
	s.save(slices.Concat([]byte(secret), text))
	for i := range 20 {
		s.save(fmt.Appendln(slices.Clone(text), i))
	}
	s.keepOnly(func(text []byte) bool { return !bytes.Contains(text, []byte(secret)) })
	if held := s.check(); bytes.Contains(held, []byte(secret)) || len(held) > 2*len(text) {
		t.Errorf("the cache holds the secret, or is too large at %d bytes", len(held))
	}
}

func TestEveryTextSurvivesAnyEditsAndDrops(t *testing.T) {
	for seed := range uint64(20) {
		random, s := rand.New(rand.NewPCG(seed, 0)), newShelf(t)
		past := [][]byte{journal(patchFrom+500, "\n")}
		for range 60 {
			text := past[len(past)-1]
			from := random.IntN(len(text) + 1)
			to := min(len(text), from+random.IntN(1<<random.IntN(13)))
			switch random.IntN(10) {
			case 0:
				s.keepOnly(func(text []byte) bool { return (uint64(note.Sum(text)[0])+seed)%3 > 0 })
			case 1:
				text = past[random.IntN(len(past))]
			case 2:
				text = slices.Concat(text[from:], text[:from])
			default:
				text = slices.Concat(text[:from], journal(random.IntN(1<<random.IntN(13)), "\r"), text[to:])
			}
			s.save(text)
			past = append(past, text)
		}
		s.check()
	}
}

func TestADamagedBaseIsNotBuiltOn(t *testing.T) {
	s, text := newShelf(t), journal(patchFrom, "\n")
	s.save(text)
	s.ok(s.Flush())
	hash := note.Sum(text)
	s.stored[slot{cache.Bodies, s.rec.key(hash[:])}][0]++
	s.save(append(slices.Clone(text), "more\n"...))
	s.save(text) // which repairs it
	s.check()
}
