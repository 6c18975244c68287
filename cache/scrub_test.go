package cache

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

func filesWith(t *testing.T, root, text string) (files []string) {
	must(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(file)
		if bytes.Contains(data, []byte(text)) {
			files = append(files, file)
		}
		return err
	}))
	return files
}

func TestScrubLeavesDeletedTextInNoFile(t *testing.T) {
	const secret = "what was forgotten"
	dir := closedWith(t, Write{Bodies, "table", []byte(secret)}, Write{Bodies, "log", large(secret)})
	c := opened(t, dir)
	must(t, c.Commit(Write{Bodies, "memory", []byte(secret)}))
	after := append([]Write{{Bodies, "table", nil}, {Bodies, "log", nil}, {Bodies, "memory", []byte{}}}, sample...)
	must(t, c.Commit(after...))
	if files := filesWith(t, filepath.Dir(dir), secret); len(files) != 3 {
		t.Fatalf("before the scrub it is in %q", files)
	}
	must(t, c.Scrub())
	if files := filesWith(t, filepath.Dir(dir), secret); files != nil {
		t.Errorf("it is still in %q", files)
	}
	later := Write{Meta, "later", []byte("v")}
	must(t, errors.Join(c.Commit(later), c.Close()))
	wantStored(t, opened(t, dir), append(after, later)...)
}

func TestAScrubbedCacheIsNeverDatedBeforeTheScrub(t *testing.T) {
	dir := newDir(t)
	c := opened(t, dir)
	for range 10 {
		asked := time.Now()
		must(t, c.Scrub())
		format, err := os.Stat(filepath.Join(dir, formatFile))
		must(t, err)
		if early := asked.Sub(format.ModTime()); early > 0 {
			t.Fatalf("it is dated %v too early", early)
		}
	}
}

func TestCommitsDuringAScrubAreKeptAndReadersSeeNoGap(t *testing.T) {
	dir := newDir(t)
	c := opened(t, dir)
	const notes = 1000
	fill(t, c, notes)
	scrubbing, stop := context.WithCancel(t.Context())
	var others sync.WaitGroup
	var want []Write
	others.Go(func() {
		for n := 0; scrubbing.Err() == nil; n++ {
			writes := []Write{{Meta, strconv.Itoa(n), []byte{}}, {Revisions, noteWrites(n)[1].Key, nil}}
			if err := c.Commit(append(writes, Write{Meta, "last", large(strconv.Itoa(n))})...); err != nil {
				t.Error(err)
			}
			want = append(want, writes...)
			if got, err := c.Get(Meta, "last"); !bytes.Equal(got, large(strconv.Itoa(n))) {
				t.Errorf("after commit %d it reads %.20q, %v", n, got, err)
			}
		}
	})
	others.Go(func() {
		for scrubbing.Err() == nil {
			seen := 0
			if err := c.Each(Bodies, "", func(string, []byte) bool { seen++; return true }); err != nil || seen != notes {
				t.Errorf("Each visited %d, %v", seen, err)
			}
		}
	})
	err := errors.Join(c.Scrub(), c.Scrub(), c.Scrub())
	stop()
	others.Wait()
	must(t, errors.Join(err, c.Close()))
	wantStored(t, opened(t, dir), want...)
}

// A visit that makes the other calls itself would never end if any of them waited for it.
func TestNothingWaitsForAVisit(t *testing.T) {
	c := opened(t, newDir(t))
	const notes = 300
	fill(t, c, notes)
	seen := 0
	must(t, c.Each(Bodies, "", func(key string, value []byte) bool {
		if seen++; seen == 1 {
			must(t, errors.Join(c.Commit(sample[0]), c.Scrub()))
		}
		wantStored(t, c, sample[0], Write{Bodies, key, value})
		return true
	}))
	if seen != notes {
		t.Errorf("it visited %d of %d", seen, notes)
	}
}

func TestInterruptedScrubIsFinishedOrDropped(t *testing.T) {
	value := func(text string) Write { return Write{Meta, "k", []byte(text)} }
	original, scrubbed := closedWith(t, value("original")), closedWith(t, value("scrubbed"))
	for name, test := range map[string]struct {
		dirs map[string]string
		want Write
	}{
		"while copying":         {map[string]string{"": original, ".new": t.TempDir()}, value("original")},
		"between the renames":   {map[string]string{".old": original, ".new": scrubbed}, value("scrubbed")},
		"before the removal":    {map[string]string{".old": original, "": scrubbed}, value("scrubbed")},
		"and then half deleted": {map[string]string{".old": original}, Write{Meta, "k", nil}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newDir(t)
			for suffix, from := range test.dirs {
				must(t, os.CopyFS(dir+suffix, os.DirFS(from)))
			}
			wantStored(t, opened(t, dir), test.want)
			if exists(dir+".old") || exists(dir+".new") {
				t.Error("a copy is left")
			}
		})
	}
}
