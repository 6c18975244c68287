package cache

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newDir(tb testing.TB) string { return filepath.Join(tb.TempDir(), "cache") }

func opened(tb testing.TB, dir string) *Cache {
	tb.Helper()
	c, err := Open(dir)
	must(tb, err)
	tb.Cleanup(func() { must(tb, c.Close()) })
	return c
}

// closedWith returns the directory of a closed cache that holds the writes.
func closedWith(t *testing.T, writes ...Write) string {
	dir := newDir(t)
	c := opened(t, dir)
	must(t, errors.Join(c.Commit(writes...), c.Close()))
	return dir
}

// large returns a value that badger keeps in its value log.
func large(text string) []byte { return bytes.Repeat([]byte(text), 1+(100<<10)/len(text)) }

func wantStored(t *testing.T, c *Cache, writes ...Write) {
	t.Helper()
	for _, w := range writes {
		value, err := c.Get(w.Table, w.Key)
		if w.Value == nil && !errors.Is(err, ErrNotFound) || w.Value != nil && (value == nil || !bytes.Equal(value, w.Value)) {
			t.Fatalf("%c %q is %.40q (%v), want %.40q", w.Table, w.Key, value, err, w.Value)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func TestValuesOfEverySizeSurviveReopening(t *testing.T) {
	writes := []Write{
		{Notes, "k", []byte("note")}, {Bodies, "k", []byte{}}, {Meta, "", []byte{0}},
		{Bodies, "\x00\xff", large("text")}, {Bodies, "largest", make([]byte, 2<<20)}, {Revisions, "k", nil},
	}
	wantStored(t, opened(t, closedWith(t, writes...)), writes...)
}

func TestEachVisitsOnePrefixOfOneTableInOrder(t *testing.T) {
	c, value := opened(t, newDir(t)), []byte("v")
	for _, key := range []string{"b2", "c", "b1", "a", "b3", "b4"} {
		must(t, c.Commit(Write{Meta, key, value}, Write{Notes, key + "n", value}))
	}
	must(t, c.Commit(Write{Meta, "b2", nil}))
	for _, test := range []struct{ prefix, last, want string }{
		{"b", "", "b1 b3 b4"}, {"b", "b3", "b1 b3"}, {"", "", "a b1 b3 b4 c"}, {"d", "", ""},
	} {
		var keys []string
		must(t, c.Each(Meta, test.prefix, func(key string, _ []byte) bool {
			keys = append(keys, key)
			return key != test.last
		}))
		if !slices.Equal(keys, strings.Fields(test.want)) {
			t.Errorf("%+v visited %q", test, keys)
		}
	}
}

func TestCommitHoldsWhatItPromisesAndRefusesMoreWhole(t *testing.T) {
	c := opened(t, newDir(t))
	batch := func(table Table, count, size int) (writes []Write) {
		for n := range count {
			writes = append(writes, Write{table, strings.Repeat("k", 8) + string(rune(n)), make([]byte, size)})
		}
		return writes
	}
	must(t, c.Commit(batch(Notes, 4096, 112)...))
	must(t, c.Commit(batch(Entries, 8, 64<<10-16)...))
	tooMuch := batch(Bodies, 20, 60<<10)
	if c.Commit(tooMuch...) == nil {
		t.Fatal("an oversized commit was accepted")
	}
	wantStored(t, c, Write{Bodies, tooMuch[0].Key, nil})
}

func TestSecondOpenerIsRefusedAndDisturbsNothing(t *testing.T) {
	dir, w := newDir(t), Write{Meta, "k", []byte("v")}
	c := opened(t, dir)
	must(t, errors.Join(c.Commit(w), os.Mkdir(dir+".new", 0o700)))
	_ = c.Condemn(errors.New("a record is malformed"))
	if _, err := Open(dir); !errors.Is(err, syscall.EWOULDBLOCK) {
		t.Fatalf("got %v", err)
	}
	if exists(dir+".damaged") || !exists(dir+".new") {
		t.Error("it moved the directories of a cache that is in use")
	}
	wantStored(t, c, w)
}

func TestClosedCacheRefusesEverything(t *testing.T) {
	c := opened(t, newDir(t))
	must(t, c.Close())
	_, err := c.Get(Meta, "k")
	for _, err := range []error{err, c.Commit(Write{Meta, "k", nil}), c.Scrub()} {
		if !errors.Is(err, errClosed) {
			t.Errorf("got %v", err)
		}
	}
}

func TestPanicOfAVisitorIsNotTakenForDamage(t *testing.T) {
	w := Write{Meta, "k", []byte("v")}
	dir := closedWith(t, w)
	c := opened(t, dir)
	func() {
		defer func() { _ = recover() }()
		_ = c.Each(Meta, "", func(string, []byte) bool { panic("a bug") })
	}()
	must(t, c.Close())
	wantStored(t, opened(t, dir), w)
}

func bytesIn(t *testing.T, dir, pattern string) (files int, total int64) {
	names, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	for _, name := range names {
		info, err := os.Stat(name)
		must(t, err)
		total += info.Size()
	}
	return len(names), total
}

func TestOverwritingDoesNotGrowTheCacheOrDisturbReaders(t *testing.T) {
	for name, value := range map[string][]byte{"small": make([]byte, 60<<10), "large": make([]byte, 500<<10)} {
		t.Run(name, func(t *testing.T) {
			kept := []Write{{Notes, "small", []byte("kept")}, {Notes, "large", large("kept")}}
			dir := closedWith(t, kept...)
			c := opened(t, dir)
			var readers sync.WaitGroup
			for written := 0; written < 64<<20; written += len(value) {
				readers.Go(func() {
					if got, err := c.Get(Notes, "small"); string(got) != "kept" {
						t.Errorf("read %q, %v", got, err)
					}
				})
				must(t, c.Commit(Write{Meta, "manifest", value}))
			}
			readers.Wait()
			must(t, c.Close())
			if _, total := bytesIn(t, dir, "*"); total > 32<<20 {
				t.Errorf("%d MiB are left of 64", total>>20)
			}
			wantStored(t, opened(t, dir), kept...)
		})
	}
}

func TestShortCommandsDoNotPileUpFiles(t *testing.T) {
	dir := newDir(t)
	for n := range maxLoose + 2 {
		c := opened(t, dir)
		must(t, errors.Join(c.Commit(noteWrites(n)...), c.Close()))
	}
	if files, _ := bytesIn(t, dir, "*"); files > 12 {
		t.Errorf("%d files", files)
	}
	c := opened(t, dir)
	for n := range maxLoose + 2 {
		wantStored(t, c, noteWrites(n)...)
	}
}

func TestCacheWrittenInFormat1Opens(t *testing.T) {
	dir := newDir(t)
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	wantStored(t, opened(t, dir), sample...)
}
