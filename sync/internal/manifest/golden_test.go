package manifest

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	goldenRemote = "testdata/remote"
	goldenSealed = 4 // entries in its segment
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func id(n byte) note.ID { return note.ID(bytes.Repeat([]byte{n}, len(note.ID{}))) }

func ids(ns ...byte) (list []note.ID) {
	for _, n := range ns {
		list = append(list, id(n))
	}
	return list
}

// history has an entry of each kind and shape, and the text of each that has any.
func history() (revisions []note.Revision, bodies map[note.ID]string) {
	revisions = []note.Revision{
		{Path: "plan.md", Kind: note.Save},
		{Path: "plan.md", Kind: note.Save, Parents: ids(1), Supersedes: ids(0xd1, 0xd2), Dropped: true},
		{Path: "plan.md", Kind: note.Save, Parents: ids(1)},
		{Path: "plan.md", Kind: note.Merge, Parents: ids(2, 3)},
		{Path: "plan.md", Kind: note.Save, Parents: ids(4), Move: "q&a/plan.md"},
		{Path: "q&a/plan.md", Kind: note.Save, Move: "plan.md"},
		{Path: "cafe\u0301.md", Kind: note.Import},
		{Path: "caf\xe9.md", Kind: note.Save},
		{Path: "caf\xe9.md", Kind: note.Save},
		{Path: "caf\xe9.md", Kind: note.Resolution, Parents: ids(8, 9)},
		{Path: "plan.md", Kind: note.Restore, Parents: ids(5)},
		{Path: "plan.md", Kind: note.Save, Parents: ids(5)},
		{Path: "q&a/plan.md", Kind: note.Save, Parents: ids(6)},
		{Path: "q&a/plan.md", Kind: note.Purge, Supersedes: ids(0xd3)},
	}
	bodies = map[note.ID]string{
		id(1): "a\n", id(2): "b\n", id(3): "a\nc\n", id(4): "b\nc\n", id(6): "b\nc\n", id(7): "",
		id(8): "mine\n", id(9): "theirs\n", id(10): "mine\n", id(11): "b\nc\n", id(12): "anew\n",
	}
	for i := range revisions {
		r := &revisions[i]
		r.ID, r.Machine, r.Program = id(byte(i+1)), "laptop", "vim"
		r.Time = time.Date(2026, 1, 2, 3, 4, i, i%2*250e6, time.UTC)
		if body, ok := bodies[r.ID]; ok {
			*r = r.WithBody([]byte(body))
		}
	}
	return revisions, bodies
}

func entriesOf(tb testing.TB, revisions ...note.Revision) (entries []Entry) {
	for _, r := range revisions {
		entry, err := NewEntry(r)
		must(tb, err)
		entries = append(entries, entry)
	}
	return entries
}

// shelf keeps segments in memory, and counts what it is given.
type shelf struct {
	packed map[store.Key][]byte
	bytes  int // of entries
}

func newShelf() *shelf { return &shelf{packed: map[store.Key][]byte{}} }

func (s *shelf) Get(segment Segment) ([]byte, error) {
	if packed, ok := s.packed[segment.Key()]; ok {
		return packed, nil
	}
	return nil, store.ErrNotFound
}

func (s *shelf) Put(segment Segment, packed []byte) error {
	s.packed[segment.Key()], s.bytes = packed, s.bytes+segment.Bytes
	return nil
}

// writeRemote stores the history as this version would.
func writeRemote(t *testing.T, dir string) {
	revisions, bodies := history()
	entries, files := entriesOf(t, revisions...), newShelf()
	m := Manifest{Entries: entries[goldenSealed:]}
	must(t, m.seal(entries[:goldenSealed], id(0xee), files))
	var err error
	files.packed["manifest.json"], err = m.Encode(id(0xff))
	must(t, err)
	for _, r := range revisions {
		if r.HasBody() && r.Path != "q&a/plan.md" { // that text was purged
			files.packed[BodyKey(r)] = []byte(bodies[r.ID])
		}
	}
	for key, data := range files.packed {
		file := filepath.Join(dir, string(key))
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		must(t, os.WriteFile(file, data, 0o644))
	}
}

func readFile(tb testing.TB, parts ...string) []byte {
	data, err := os.ReadFile(filepath.Join(parts...))
	must(tb, err)
	return data
}

// loadRemote returns the manifest of a remote, and its first segment.
func loadRemote(tb testing.TB, dir string) (m Manifest, packed []byte) {
	m, err := Parse(readFile(tb, dir, "manifest.json"))
	must(tb, err)
	return m, readFile(tb, dir, string(m.Segments[0].Key()))
}

func unpack(tb testing.TB, packed []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(tb, err)
	data, err := io.ReadAll(reader)
	must(tb, err)
	return data
}

func wantGolden(t *testing.T, file string, got []byte) {
	t.Helper()
	if *update {
		must(t, os.WriteFile(file, got, 0o644))
	}
	if diff := cmp.Diff(string(readFile(t, file)), string(got)); diff != "" {
		t.Errorf("%s: %s", file, diff)
	}
}

func TestWritingGivesTheGoldenBytes(t *testing.T) {
	if *update {
		must(t, os.RemoveAll(goldenRemote))
		writeRemote(t, goldenRemote)
	}
	revisions, _ := history()
	var lines []byte
	for _, entry := range entriesOf(t, revisions...) {
		lines = append(append(lines, entry...), '\n')
	}
	wantGolden(t, "testdata/entries.jsonl", lines)

	dir := t.TempDir()
	writeRemote(t, dir)
	m, packed := loadRemote(t, dir)
	wantGolden(t, "testdata/segment.json", unpack(t, packed))

	// A segment's name depends on the compressor, which is no part of the format.
	golden, _ := loadRemote(t, goldenRemote)
	m.Segments[0].Hash = golden.Segments[0].Hash
	data, err := m.Encode(id(0xff))
	must(t, err)
	wantGolden(t, goldenRemote+"/manifest.json", data)
}

func TestGoldenRemoteReadsAsItsHistory(t *testing.T) {
	m, packed := loadRemote(t, goldenRemote)
	entries, err := m.Open(0, packed)
	must(t, err)
	var got []note.Revision
	for _, entry := range append(entries, m.Entries...) {
		r, err := ParseEntry(entry)
		must(t, err)
		got = append(got, r)
	}
	want, _ := history()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if decomposed := want[6]; !decomposed.Matches(readFile(t, goldenRemote, string(BodyKey(decomposed)))) {
		t.Error("the body is not the entry's")
	}
}

func TestReaderWrittenFromTheDocsFindsTheNotes(t *testing.T) {
	fresh := t.TempDir()
	writeRemote(t, fresh)
	want := map[string][]string{
		"plan.md": {"b\nc\n", "anew\n"}, "q&a/plan.md": {tombstone}, "cafe\u0301.md": {""}, "caf\xe9.md": {"mine\n"},
	}
	for _, dir := range []string{goldenRemote, fresh} {
		got, err := readByTheDocs(os.DirFS(dir))
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", dir, diff)
		}
	}
}
