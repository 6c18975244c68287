package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"
)

func TestTablesThatWereReadDoNotStayResident(t *testing.T) {
	t.Parallel()
	var writes []Write
	for i := range 50 {
		writes = append(writes, Write{Bodies, strconv.Itoa(i), bytes.Repeat([]byte{byte(i)}, 8<<10)})
	}
	dir, link := closedWith(t, writes...), filepath.Join(t.TempDir(), "a link")
	must(t, os.Symlink(filepath.Dir(dir), link))
	c := opened(t, filepath.Join(link, filepath.Base(dir)))
	resident := func() int { return residentKB(t, dir) }
	await := func(what string, done func() bool) {
		for start := time.Now(); !done(); time.Sleep(50 * time.Millisecond) {
			if time.Since(start) > time.Minute {
				t.Fatalf("%s, %d kB of tables are resident", what, resident())
			}
		}
	}
	for range 2 {
		await("just after reading", func() bool { wantStored(t, c, writes...); return resident() >= 400 })
		await("long after reading", func() bool { return resident() == 0 })
	}
}

func residentKB(t *testing.T, dir string) (kB int) {
	tables := regexp.MustCompile(`(?s)` + regexp.QuoteMeta(dir) + `/\d+\.sst\n.*?Rss: +(\d+) kB`)
	smaps, err := os.ReadFile("/proc/self/smaps")
	must(t, err)
	for _, match := range tables.FindAllSubmatch(smaps, -1) {
		n, _ := strconv.Atoi(string(match[1]))
		kB += n
	}
	return kB
}

func TestALargeCacheIsCompactedByACopyWhileInUseAndIsNeverAllResident(t *testing.T) {
	dir := closedWith(t, Write{Patches, "kept", large("kept")})
	before, err := os.Stat(filepath.Join(dir, formatFile))
	must(t, err)
	original, err := os.Open(dir) // held open, so that its inode is not used again
	must(t, err)
	defer original.Close()
	const keys = 4 * maxInPlace / (32 << 10)
	c, want := opened(t, dir), []Write{{Patches, "kept", large("kept")}}
	for i := range keys {
		w := Write{Bodies, strconv.Itoa(i), bytes.Repeat([]byte{byte(i)}, 32<<10)}
		want = append(want, w)
		if i%10 == 9 { // and one that the copy may have passed is deleted
			want[1+i/2].Value = nil
			must(t, c.Commit(w, want[1+i/2]))
		} else {
			must(t, c.Commit(w))
		}
	}
	must(t, c.Close())
	after, err := os.Stat(filepath.Join(dir, formatFile))
	must(t, err)
	was, _ := original.Stat()
	is, _ := os.Stat(dir)
	if f, _ := readFormat(dir); os.SameFile(was, is) || !after.ModTime().Equal(before.ModTime()) || f != patchesFormat {
		t.Errorf("want a copy of format 2 dated %v, and have format %d dated %v", before.ModTime(), f, after.ModTime())
	}
	c = opened(t, dir)
	wantStored(t, c, want...)
	if kB := residentKB(t, dir); kB<<10 > 2*maxInPlace {
		t.Errorf("%d kB of tables are resident", kB)
	}
}
