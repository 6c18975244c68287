package cache

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// noteWrites returns about what saving and publishing a typical note writes.
func noteWrites(n int) []Write {
	sum := sha256.Sum256([]byte(strconv.Itoa(n)))
	key := string(sum[:])
	return []Write{
		{Notes, key[:16], make([]byte, 350)},
		{Revisions, key, make([]byte, 150)},
		{Bodies, key, make([]byte, 3000)},
		{Entries, fmt.Sprintf("%08d", n), make([]byte, 330)},
	}
}

func fill(tb testing.TB, c *Cache, notes int) {
	var writes []Write
	for n := range notes {
		if writes = append(writes, noteWrites(n)...); n%50 == 49 || n == notes-1 {
			must(tb, c.Commit(writes...))
			writes = nil
		}
	}
}

func processorTime(tb testing.TB) time.Duration {
	var usage syscall.Rusage
	must(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkCommand is what an unmounted command pays for the cache.
func BenchmarkCommand(b *testing.B) {
	for _, notes := range []int{5000, 50_000} {
		dir := filepath.Join(b.TempDir(), "cache")
		c := opened(b, dir)
		fill(b, c, notes)
		must(b, c.Close())
		for saves, name := range []string{"read", "write"} {
			b.Run(fmt.Sprint(name, "/", notes), func(b *testing.B) {
				start := processorTime(b)
				for n := notes; b.Loop(); n++ {
					c, err := Open(dir)
					must(b, err)
					for range saves {
						must(b, c.Commit(noteWrites(n)...))
					}
					must(b, c.Close())
				}
				b.ReportMetric((processorTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}

// BenchmarkScrub reports the longest that a commit and a read wait for a Scrub.
func BenchmarkScrub(b *testing.B) {
	c := opened(b, newDir(b))
	fill(b, c, 50_000)
	var longest time.Duration
	for b.Loop() {
		done := make(chan error, 1)
		go func() { done <- c.Scrub() }()
		for len(done) == 0 {
			start := time.Now()
			must(b, c.Commit(sample[0]))
			_, err := c.Get(sample[0].Table, sample[0].Key)
			must(b, err)
			longest = max(longest, time.Since(start))
			time.Sleep(10 * time.Millisecond)
		}
		must(b, <-done)
	}
	b.ReportMetric(longest.Seconds()*1000, "longest-wait-ms")
}

func BenchmarkIdle(b *testing.B) {
	opened(b, filepath.Join(b.TempDir(), "cache"))
	start := processorTime(b)
	for b.Loop() {
		time.Sleep(5 * time.Second)
	}
	b.ReportMetric(100*(processorTime(b)-start).Seconds()/b.Elapsed().Seconds(), "%core")
}
