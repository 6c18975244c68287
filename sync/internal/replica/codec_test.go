package replica

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
)

func idOfBytes(b byte) note.ID     { return note.ID(bytes.Repeat([]byte{b}, len(note.ID{}))) }
func hashOfBytes(b byte) note.Hash { return note.Hash(bytes.Repeat([]byte{b}, len(note.Hash{}))) }

func goldenRevision() Revision {
	return Revision{
		Revision: note.Revision{
			ID: idOfBytes(1), Path: "a.md", Parents: []note.ID{idOfBytes(2), idOfBytes(3)}, Supersedes: []note.ID{idOfBytes(4)},
			Body: hashOfBytes(5), Size: 300, Move: "b.md", Kind: note.Save, Dropped: true, Machine: "laptop", Program: "vim",
			Time: time.UnixMilli(1767323045678).UTC(),
		},
		Order: 6, Seq: 7, superseded: true,
	}
}

func goldenRecord() *record {
	bare := Revision{Revision: note.Revision{ID: idOfBytes(8)}, Local: true, adopted: true}
	return &record{
		name:      "a.md",
		published: []Revision{goldenRevision()},
		tips:      []tip{{Revision: bare, bases: []note.ID{idOfBytes(1)}, undone: true, hold: Credential, detail: "key"}},
		file: baseline{
			path: "a.md", rev: idOfBytes(1), body: hashOfBytes(5), stale: idOfBytes(2), sure: true,
			stat: disk.Stat{Size: 300, Inode: 1 << 63, Mtime: -1, Ctime: 9, Mode: 0o644, Linked: true},
		},
		siblings: []baseline{{path: "a.conflict.md", notice: true}},
		intents:  []intent{{from: baseline{edited: true}, to: baseline{path: "a.md"}, staged: "s", sibling: true, done: true}},
		lost:     time.UnixMilli(1000).UTC(), allowed: hashOfBytes(10), wiped: true,
		purge: purge{order: 11, kept: []note.ID{idOfBytes(1)}},
	}
}

// goldenBytes reads a file of hex digits in which # starts a comment.
func goldenBytes(tb testing.TB, name string) []byte {
	text, err := os.ReadFile("testdata/" + name + ".hex")
	var digits []string
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		digits = append(digits, strings.Fields(line)...)
	}
	data, hexErr := hex.DecodeString(strings.Join(digits, ""))
	if err := errors.Join(err, hexErr); err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestStoredValuesHaveTheGoldenBytes(t *testing.T) {
	for name, test := range map[string]struct{ value, blank coded }{
		"revision": {new(goldenRevision()), new(Revision)},
		"record":   {goldenRecord(), new(record)},
	} {
		golden := goldenBytes(t, name)
		if got := encode(test.value); !bytes.Equal(got, golden) {
			t.Errorf("%s is\n%x, want\n%x", name, got, golden)
		}
		if err := decode(golden, test.blank); err != nil || !reflect.DeepEqual(test.blank, test.value) {
			t.Errorf("%s reads as %+v, %v", name, test.blank, err)
		}
	}
}

func TestRecordOfTheWrongLengthIsMalformed(t *testing.T) {
	golden := goldenBytes(t, "record")
	bad := [][]byte{append(bytes.Clone(golden), 0), bytes.Repeat([]byte{0xff}, 20), {0, 0xff, 0xff, 0xff, 0xff, 0x7f}}
	for size := range golden {
		bad = append(bad, golden[:size])
	}
	for _, data := range bad {
		if err := decode(data, new(record)); !errors.Is(err, errMalformed) {
			t.Errorf("%x: %v", data, err)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(goldenBytes(f, "record"))
	f.Add(encode(new(record)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second record
		if decode(data, &first) != nil {
			return
		}
		if err := decode(encode(&first), &second); err != nil || !bytes.Equal(encode(&first), encode(&second)) {
			t.Errorf("%+v became %+v, %v", first, second, err)
		}
	})
}
