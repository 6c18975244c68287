package manifest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// wantRefused checks that reading gives the cause, and takes little memory to find it.
func wantRefused(t *testing.T, cause string, read func() error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := read()
	runtime.ReadMemStats(&after)
	if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), cause) || len(err.Error()) > 1000 {
		t.Errorf("got %.1200v, want %q", err, cause)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 48<<20 {
		t.Errorf("%q took %d MiB", cause, used>>20)
	}
}

func TestBadManifestIsRefusedWithItsCause(t *testing.T) {
	good := string(readFile(t, goldenRemote, "manifest.json"))
	with := func(old, new string) string { return strings.Replace(good, old, new, 1) }
	for _, test := range []struct{ cause, text string }{
		{"malformed", ""},
		{"malformed", good[:len(good)/2]},
		{"malformed", good + "{}"},
		{"malformed", "<html>Sign in to this network</html>"},
		{"malformed", `{"version":1,"entries":` + strings.Repeat("[", 20_000)},
		{"malformed", `{"version":1,"count":` + strings.Repeat("9", 20_000) + "}"},
		{"no format version", "{}"},
		{"no format version", "null"},
		{"has format 2", with(`"version":1`, `"version":2`)},
		{"has format 2", `{"version":2,"segments":"elsewhere"}`},
		{"over the limit", good + strings.Repeat(" ", store.MaxManifest)},
		{"over 4096 entries", `{"version":1,"entries":[` + strings.Repeat("0,", 1e6) + "0]}"},
		{"over 16384 segments", `{"version":1,"segments":[` + strings.Repeat("{},", 690_000) + "{}]}"},
		{"entries is not a list", `{"version":1,"entries":{}}`},
		{"0 entries", with(`"count":4`, `"count":0`)},
		{"-4 entries", with(`"count":4`, `"count":-4`)},
		{"4097 entries", with(`"count":4`, `"count":4097`)},
		{"count and chain", with(`"count":14`, `"count":13`)},
		{"count and chain", with(`"vim"`, `"sed"`)},
		{"count and chain", with(`"kind":`, `"kind": `)},
	} {
		wantRefused(t, test.cause, func() error { _, err := Parse([]byte(test.text)); return err })
	}
}

func pack(tb testing.TB, text string) []byte {
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	must(tb, err)
	_, err = packer.Write([]byte(text))
	must(tb, errors.Join(err, packer.Close()))
	return packed.Bytes()
}

// openAs opens packed as the segment of m, which vouches for its hash.
func openAs(m Manifest, packed []byte) ([]Entry, error) {
	m.Segments = slices.Clone(m.Segments)
	m.Segments[0].Hash = note.Sum(packed)
	return m.Open(0, packed)
}

func TestBadSegmentIsRefusedWithItsCause(t *testing.T) {
	m, good := loadRemote(t, goldenRemote)
	with := func(old, new string) []byte { return pack(t, strings.Replace(string(unpack(t, good)), old, new, 1)) }
	wantRefused(t, "does not match its hash", func() error { _, err := m.Open(0, good[1:]); return err })
	for _, test := range []struct {
		cause  string
		packed []byte
	}{
		{"malformed", nil},
		{"malformed", good[:len(good)-1]},
		{"malformed", unpack(t, good)},
		{"expands beyond", bytes.Repeat(pack(t, strings.Repeat(" ", 1<<20)), 2048)},
		{"over 4096 entries", pack(t, `{"version":1,"entries":[`+strings.Repeat("0,", 1e6)+"0]}")},
		{"has format 2", with(`"version":1`, `"version":2`)},
		{"does not continue the chain", with(`"vim"`, `"sed"`)},
		{"does not continue the chain", pack(t, `{"version":1,"entries":[]}`)},
	} {
		wantRefused(t, test.cause, func() error { _, err := openAs(m, test.packed); return err })
	}
}

func TestBadEntryIsRefusedWithItsCause(t *testing.T) {
	link, purge := fmt.Sprintf("%q", id(2)), `"kind":"purge","size":0,"sha256":"`+note.Hash{}.String()+`"`
	for cause, fields := range map[string][]string{
		"inside the memory directory": {
			`"path":"../x.md"`, `"path":"a/../../x.md"`, `"path":"/etc/x.md"`, `"path":".git/hooks/x.md"`, `"path":"a//x.md"`,
			`"path":"x.sh"`, `"path":""`, `"path":"x\u0000.md"`, `"path":"x.conflict.md"`, `"path":{}`, `"move":"../x.md"`,
			`"path":{"base64":"Li4veC5tZA=="}`, `"path":"` + strings.Repeat("a/", 3000) + `x.md"`,
		},
		"malformed": {
			`"id":"01"`, `"path":7`, `"sha256":"` + strings.Repeat("z", 64) + `"`, `"time":"today"`, `"size":1.5`,
			`"time":"` + strings.Repeat("9", 20_000) + `"`,
		},
		"no id":             {`"id":"` + note.ID{}.String() + `"`, `"kind":""`, `"parents":[null]`, `"supersedes":[null]`},
		"exactly one of":    {`"deleted":true`, `"kind":"purge"`, `"sha256":"` + note.Hash{}.String() + `"`},
		"is a purge with":   {purge + `,"parents":[` + link + `]`, purge + fmt.Sprintf(`,"supersedes":[%q]`, id(1))},
		"has a size of":     {`"size":-1`, `"size":1048577`, `"size":10000000000`},
		"more than 1000":    {`"parents":[` + strings.Repeat(link+",", note.MaxLinks) + link + `]`},
		"of over 255 bytes": {`"machine":"` + strings.Repeat("m", 256) + `"`},
		"time out of range": {`"time":"9999-12-31T23:59:59-12:00"`},
		"over the limit":    {`"later":"` + strings.Repeat("x", maxEntry) + `"`},
	} {
		revisions, _ := history()
		for _, field := range fields {
			entry := fmt.Appendf(bytes.TrimSuffix(entriesOf(t, revisions[0])[0], []byte("}")), ",%s}", field)
			wantRefused(t, cause, func() error { _, err := ParseEntry(entry); return err })
		}
	}
}

func TestUnknownFieldsAndKindsAreAccepted(t *testing.T) {
	r, err := ParseEntry(fmt.Appendf(nil, `{"id":%q,"path":"a.md","kind":"later","deleted":true,"later":[1]}`, id(1)))
	if err != nil || !r.Deleted() {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestNoEntryIsWrittenThatCannotBeRead(t *testing.T) {
	links, path := slices.Repeat(ids(2), note.MaxLinks), strings.Repeat("\x01", 4092)+".md"
	largest := note.Revision{
		ID: id(1), Path: path, Move: path, Kind: note.Resolution, Parents: links, Supersedes: links, Time: time.Now(),
		Machine: strings.Repeat("\xff", 300), Program: strings.Repeat("\x01", maxLabel),
	}.WithBody(make([]byte, note.MaxSize))
	_, err := ParseEntry(entriesOf(t, largest)[0])
	must(t, err)
	largest.Size++
	if _, err := NewEntry(largest); err == nil {
		t.Error("an oversized note got an entry")
	}
	if _, err := (Manifest{Entries: []Entry{make(Entry, store.MaxManifest)}}).Encode(id(1)); !errors.Is(err, store.ErrTooLarge) {
		t.Errorf("an oversized manifest: %v", err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(readFile(f, goldenRemote, "manifest.json"))
	f.Add([]byte(`{"version":1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			wantRefused(t, "", func() error { return err })
			return
		}
		data, err = m.Encode(id(1))
		must(t, err)
		again, err := Parse(data)
		must(t, err)
		if diff := cmp.Diff(m, again); diff != "" {
			t.Error(diff)
		}
	})
}

func FuzzSegment(f *testing.F) {
	m, packed := loadRemote(f, goldenRemote)
	want, err := m.Open(0, packed)
	must(f, err)
	f.Add(packed)
	f.Add(unpack(f, packed))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, packed := range [][]byte{data, pack(t, string(data))} {
			if got, err := openAs(m, packed); !errors.Is(err, ErrInvalid) && !cmp.Equal(got, want) {
				t.Errorf("got %s, %v", got, err)
			}
		}
	})
}

func FuzzEntry(f *testing.F) {
	for line := range bytes.Lines(readFile(f, "testdata/entries.jsonl")) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := ParseEntry(data)
		if err != nil {
			wantRefused(t, "", func() error { return err })
			return
		}
		again, err := ParseEntry(entriesOf(t, r)[0])
		must(t, err)
		if slices.Contains(strings.Split(r.Path, "/"), "..") || again.Path != r.Path || again.Body != r.Body {
			t.Errorf("%+v became %+v", r, again)
		}
	})
}
