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
	tables := regexp.MustCompile(`(?s)` + regexp.QuoteMeta(dir) + `/\d+\.sst\n.*?Rss: +(\d+) kB`)
	resident := func() (kB int) {
		smaps, err := os.ReadFile("/proc/self/smaps")
		must(t, err)
		for _, match := range tables.FindAllSubmatch(smaps, -1) {
			n, _ := strconv.Atoi(string(match[1]))
			kB += n
		}
		return kB
	}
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
