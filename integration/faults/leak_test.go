//go:build linux

package faults

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"ohmem/integration/internal/rig"
)

// A gauged machine is mounted by a daemon that lists its goroutines several times a second.
type gauged struct {
	*rig.Machine
	t          *testing.T
	daemon     int
	listings   atomic.Int64
	goroutines atomic.Int64 // in the last listing
}

func mountGauged(t *testing.T, m *rig.Machine) *gauged {
	rig.NeedFUSE(t)
	daemon := m.Command("ohmem", "mount", "--foreground")
	daemon.Env = append(daemon.Env, "GODEBUG=schedtrace=400,scheddetail=1")
	trace, err := daemon.StderrPipe()
	rig.Check(t, err)
	rig.Check(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	g := &gauged{Machine: m, t: t, daemon: daemon.Process.Pid}
	go g.follow(trace)
	rig.Until(t, m.Name+" is mounted", m.Mounted)
	return g
}

// liveGoroutine leaves out status 6, which the runtime keeps for reuse.
var liveGoroutine = regexp.MustCompile(`^  G\d+: status=[1-4]\(`)

func (g *gauged) follow(trace io.Reader) {
	var live int64
	for lines := bufio.NewScanner(trace); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "SCHED ") {
			g.goroutines.Store(live)
			g.listings.Add(1)
			live = 0
		} else if liveGoroutine.Match(lines.Bytes()) {
			live++
		}
	}
}

// A footprint is what a daemon and its guard hold. Memory is resident, and leaves out mapped files.
// Two kinds of descriptor are counted apart: the cache's tables grow with the history, and the mount
// keeps one for each of the latest threads that called it, of which this test may use few or many.
type footprint struct{ goroutines, descriptors, memoryMiB, tables, tablesMiB, callers int }

func (g *gauged) footprint() (f footprint) {
	seen := g.listings.Load()
	rig.Until(g.t, g.Name+" has listed its goroutines", func() bool { return g.listings.Load() > seen+1 })
	if f.goroutines = int(g.goroutines.Load()); f.goroutines == 0 {
		g.t.Fatal("the scheduler's trace has changed its form")
	}
	for _, pid := range append(g.Processes("guard"), g.daemon) {
		g.countDescriptors(pid, &f)
		f.memoryMiB += memory(g.t, pid, "RssAnon") >> 20
	}
	return f
}

// countDescriptors takes a table that has been deleted, or is open twice, for any other descriptor.
func (g *gauged) countDescriptors(pid int, f *footprint) {
	open, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	rig.Check(g.t, err)
	tables, size, callers := map[string]bool{}, int64(0), 0
	for _, link := range open {
		file, _ := os.Readlink(link)
		if strings.HasPrefix(file, "/proc/") && strings.Contains(file, "/comm") {
			callers++
		} else if filepath.Ext(file) == ".sst" && !tables[file] {
			if info, err := os.Stat(file); err == nil {
				tables[file], size = true, size+info.Size()
			}
		}
	}
	f.descriptors += len(open) - len(tables) - callers
	f.callers += callers
	f.tables += len(tables)
	f.tablesMiB += int(size >> 20)
}

// wantNoMoreThan allows for pools that fill, and waits for the daemon to hand back what a burst used.
func (g *gauged) wantNoMoreThan(before footprint) {
	const smallTables, unflushedMiB = 4, 12 // the cache holds its latest writes in memory
	const connections = leakNotes           // as many as a round can use at once, each with two goroutines
	const callers = 32
	limit := footprint{
		goroutines: before.goroutines + 2*connections, descriptors: before.descriptors + connections, memoryMiB: before.memoryMiB + unflushedMiB,
	}
	if rig.Race() {
		limit.memoryMiB = 2 * before.memoryMiB // the detector never hands back its shadow of the heap's peak
	}
	var now footprint
	rig.Eventually(g.t, func() error {
		now = g.footprint()
		if now.goroutines > limit.goroutines || now.descriptors > limit.descriptors || now.memoryMiB > limit.memoryMiB ||
			now.tables > smallTables+now.tablesMiB || now.callers > callers {
			return fmt.Errorf("%s has grown from %+v to %+v", g.Name, before, now)
		}
		return nil
	})
	g.t.Logf("%s: %+v, then %+v", g.Name, before, now)
}

const leakNotes = 12

// saveOften makes the saves from one number up to another, in turn in place, by a rename and by appending.
func saveOften(t *testing.T, m *rig.Machine, files notes, from, to int) {
	for n := from; n < to; n++ {
		name, text := fmt.Sprintf("note-%d.md", n%leakNotes), fmt.Sprintf("save %d\n%s", n, long[:1000])
		switch n / leakNotes % 3 {
		case 0:
			rig.Check(t, os.WriteFile(m.Path(name), []byte(text), 0o644))
		case 1:
			rig.Check(t, replace(m.Path(name), []byte(text)))
		case 2:
			rig.Check(t, appendLine(m.Path(name), text))
			text = files[name] + text
		}
		files[name] = text
	}
}

func TestGoroutinesDescriptorsAndMemoryStayFlat(t *testing.T) {
	t.Parallel()
	saves, files := rig.Setting(t, "OHMEM_SAVES", 1000), notes{}
	a, b := rig.Pair(t, rig.FakeS3(t))
	writer, reader := mountGauged(t, a), mountGauged(t, b)
	work := func(from, to int) {
		for batch := max(500, saves/100); from < to; from += batch {
			saveOften(t, a, files, from, min(from+batch, to))
			b.Await(files)
			a.AwaitStatus(atRest)
		}
	}
	warmUp := max(500, saves/10)
	work(0, warmUp)
	writerBefore, readerBefore := writer.footprint(), reader.footprint()
	work(warmUp, warmUp+saves)
	t.Logf("after %d saves to warm up, and then %d more:", warmUp, saves)
	writer.wantNoMoreThan(writerBefore)
	reader.wantNoMoreThan(readerBefore)
}
