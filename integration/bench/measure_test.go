//go:build linux

package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

// patience replaces the rig's, which a sync of the largest vault outlasts.
const patience = 15 * time.Minute

// A sample holds one figure from each run.
type sample []figure

func (s *sample) add(f figure) { *s = append(*s, f) }

func (s sample) median() figure { return s.sorted()[len(s)/2] }
func (s sample) worst() figure  { return s.sorted()[len(s)-1] }

func (s sample) sorted() sample {
	return slices.SortedFunc(slices.Values(s), func(a, b figure) int { return cmp.Compare(a.value, b.value) })
}

func timed(work func()) figure {
	start := time.Now()
	work()
	return elapsed(time.Since(start))
}

// run times a command, which must succeed.
func run(b *testing.B, cmd *exec.Cmd) figure {
	b.Helper()
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	start := time.Now()
	rig.Check(b, cmd.Start())
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil {
		b.Fatalf("%q: %v\n%s", cmd.Args, err, &output)
	}
	return elapsed(time.Since(start))
}

// fill writes notes into dir and flushes them, so that no timed fsync pays for it.
func fill(b *testing.B, dir string, notes rig.Notes) {
	for name, text := range notes {
		path := filepath.Join(dir, name)
		rig.Check(b, os.MkdirAll(filepath.Dir(path), 0o755))
		rig.Check(b, os.WriteFile(path, []byte(text), 0o644))
	}
	unix.Sync()
}

// memory returns the resident size of the largest of some processes, with the files that it has mapped.
func memory(b *testing.B, pids ...int) figure {
	var largest int
	for _, pid := range pids {
		statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		rig.Check(b, err)
		var total, resident int
		_, err = fmt.Sscan(string(statm), &total, &resident)
		rig.Check(b, err)
		largest = max(largest, resident)
	}
	return megabytes(float64(largest*os.Getpagesize()) / 1e6)
}

// watchLoad returns a function that gives the share of one core that some processes have used since.
func watchLoad(b *testing.B, pids ...int) func() figure {
	start, before := time.Now(), processorTime(b, pids)
	return func() figure {
		return percent(100 * float64(processorTime(b, pids)-before) / float64(time.Since(start)))
	}
}

func processorTime(b *testing.B, pids []int) (total time.Duration) {
	for _, pid := range pids {
		const scheduled = 2 // the clock that clock_getcpuclockid(3) returns
		var used unix.Timespec
		rig.Check(b, unix.ClockGettime(int32(^pid<<3|scheduled), &used))
		total += time.Duration(used.Nano())
	}
	return total
}

// A link is how far away the store is.
type link struct {
	suffix string // for the name of the work
	delay  time.Duration
	runs   int // of the slow benchmarks; the delay dominates a distant run, so it varies little
}

var links = []link{{runs: 3}, {suffix: ", +50 ms", delay: 50 * time.Millisecond, runs: 1}}

// A meter collects the time and the requests of each run of a command.
type meter struct{ times, requests sample }

func (m *meter) run(b *testing.B, proxy *rig.Proxy, cmd *exec.Cmd) {
	b.Helper()
	before := len(proxy.Requests())
	m.times.add(run(b, cmd))
	m.requests.add(requests(len(proxy.Requests()) - before))
}
