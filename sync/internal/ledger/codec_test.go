package ledger

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

func idOfBytes(b byte) note.ID     { return note.ID(bytes.Repeat([]byte{b}, len(note.ID{}))) }
func hashOfBytes(b byte) note.Hash { return note.Hash(bytes.Repeat([]byte{b}, len(note.Hash{}))) }

func goldenRevision() history.Revision {
	return history.Revision{
		Revision: note.Revision{
			ID: idOfBytes(1), Path: "a.md", Parents: []note.ID{idOfBytes(2), idOfBytes(3)}, Supersedes: []note.ID{idOfBytes(4)},
			Body: hashOfBytes(5), Size: 300, Move: "b.md", Kind: note.Save, Dropped: true, Machine: "laptop", Program: "vim",
			Time: time.UnixMilli(1767323045678).UTC(),
		},
		Order: 6, Seq: 7, Superseded: true,
	}
}

func goldenRecord() stored {
	bare := history.Revision{Revision: note.Revision{ID: idOfBytes(8)}, Local: true, Adopted: true}
	return stored{
		State: history.State{
			Name:      "a.md",
			Published: []history.Revision{goldenRevision()},
			Tips: []history.Tip{{
				Revision: bare, Bases: []note.ID{idOfBytes(1)}, Undone: true, Hold: hold.Verdict{Reason: hold.Credential, Detail: "key"},
			}},
			File: history.Baseline{
				Path: "a.md", Rev: idOfBytes(1), Body: hashOfBytes(5), Stale: idOfBytes(2), Sure: true,
				Stat: disk.Stat{Size: 300, Inode: 1 << 63, Mtime: -1, Ctime: 9, Mode: 0o644, Linked: true},
			},
			Siblings: []history.Baseline{{Path: "a.conflict.md", Notice: true}},
			Allowed:  hashOfBytes(10),
			Purge:    history.Purge{Order: 11, Kept: []note.ID{idOfBytes(1)}},
		},
		intents: []Intent{{From: history.Baseline{Edited: true}, To: history.Baseline{Path: "a.md"}, Staged: "s", Sibling: true, Done: true}},
		loss:    hold.Loss{At: time.UnixMilli(1000).UTC(), Held: true},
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
	wantGolden(t, "revision", goldenRevision(), codeRevision)
	wantGolden(t, "record", goldenRecord(), codeRecord)
}

func TestABylineOnlyAddsToARevisionsFlags(t *testing.T) {
	l := &Ledger{parts: Parts{Now: time.Now}, batch: batch{writes: map[slot][]byte{}}}
	credited, plain := goldenRevision(), goldenBytes(t, "revision")
	credited.Byline = note.Byline{Author: "Ada", Agent: "codex", Session: "s1", Branch: "main", Shared: true, SharedWith: "s0"}
	code := with(&bylines{ledger: l}, codeRevision)
	data := encode(&credited, code)

	const stored = "\x03Ada\x05codex\x02s1\x04main\x02s0\x01"
	hash := note.Sum([]byte(stored)).String()[:14]
	flags, _ := binary.Uvarint(data[len(plain)-1:])
	if got := l.batch.writes[slot{cache.Meta, "byline/" + hash}]; string(got) != stored || fmt.Sprintf("%016x", flags) != hash+"05" {
		t.Errorf("the byline is %q, and the flags are %x", got, flags)
	}
	var read history.Revision
	if err := decode(data, &read, code); err != nil || !reflect.DeepEqual(read, credited) {
		t.Errorf("it reads as %+v, %v", read, err)
	}
}

func wantGolden[T any](t *testing.T, name string, value T, code func(*T, *codec)) {
	golden := goldenBytes(t, name)
	if got := encode(&value, code); !bytes.Equal(got, golden) {
		t.Errorf("%s is\n%x, want\n%x", name, got, golden)
	}
	var read T
	if err := decode(golden, &read, code); err != nil || !reflect.DeepEqual(read, value) {
		t.Errorf("%s reads as %+v, %v", name, read, err)
	}
}

func TestRecordOfTheWrongLengthIsMalformed(t *testing.T) {
	golden := goldenBytes(t, "record")
	bad := [][]byte{append(bytes.Clone(golden), 0), bytes.Repeat([]byte{0xff}, 20), {0, 0xff, 0xff, 0xff, 0xff, 0x7f}}
	for size := range golden {
		bad = append(bad, golden[:size])
	}
	for _, data := range bad {
		if err := decode(data, new(stored), codeRecord); !errors.Is(err, errMalformed) {
			t.Errorf("%x: %v", data, err)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(goldenBytes(f, "record"))
	f.Add(encode(new(stored), codeRecord))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second stored
		if decode(data, &first, codeRecord) != nil {
			return
		}
		again := encode(&first, codeRecord)
		if err := decode(again, &second, codeRecord); err != nil || !bytes.Equal(again, encode(&second, codeRecord)) {
			t.Errorf("%+v became %+v, %v", first, second, err)
		}
	})
}
