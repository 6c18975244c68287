package sim

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestSimulation(t *testing.T) {
	if seed, ok := number(t, "OHMEM_SEED"); ok {
		trace, broken := traced(generate(seed), false)
		if t.Log("\n" + trace); broken != nil {
			report(t, seed, broken)
		}
		return
	}
	seeds, ok := number(t, "OHMEM_SEEDS")
	if !ok {
		seeds = usualSeeds
	}
	began := time.Now()
	seed, steps, broken := search(seeds)
	if broken != nil {
		report(t, seed, broken)
	}
	t.Logf("%d seeds and %d steps in %v", seeds, steps, time.Since(began).Round(time.Millisecond))
}

func TestScriptsThatOnceFailed(t *testing.T) {
	for name, s := range scripts(t) {
		t.Run(name, func(t *testing.T) {
			if trace, broken := traced(s, true); broken != nil {
				t.Errorf("%v\n%s", broken, trace)
			}
		})
	}
}

func scripts(t *testing.T) iter.Seq2[string, script] {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("there are no scripts in testdata")
	}
	return func(yield func(string, script) bool) {
		for _, file := range files {
			source, err := os.ReadFile(file)
			if must(t, err); !yield(strings.TrimSuffix(filepath.Base(file), ".txt"), parse(string(source))) {
				return
			}
		}
	}
}

// The trace has every id, request and write to a disk, in order.
func TestSeedReplaysExactly(t *testing.T) {
	for seed := range uint64(usualSeeds / 40) {
		s := generate(seed)
		first, _ := traced(s, true)
		if again, _ := traced(parse(s.String()), true); again != first {
			t.Fatalf("seed %d ran as\n%s\nand then as\n%s", seed, first, again)
		}
	}
}

// hang is when a run, which takes milliseconds, is given up on.
const hang = 2 * time.Minute

// lazyGC is the collector's target while seeds run. The heap is tiny, and would be collected all the time.
const lazyGC = 1000

// search returns the lowest seed that fails, if any does, and how many steps were taken.
func search(seeds uint64) (lowest uint64, steps int, broken *failure) {
	defer debug.SetGCPercent(debug.SetGCPercent(lazyGC))
	var (
		next    atomic.Uint64
		mu      sync.Mutex
		workers sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for seed := next.Add(1); seed <= seeds; seed = next.Add(1) {
				w := newWorld()
				watchdog := time.AfterFunc(hang, func() { panic(fmt.Sprintf("OHMEM_SEED=%d does not end", seed)) })
				f := w.play(generate(seed))
				watchdog.Stop()
				mu.Lock()
				if steps += w.steps; f != nil && (broken == nil || seed < lowest) {
					next.Store(seeds)
					lowest, broken = seed, f
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	return lowest, steps, broken
}

func report(t *testing.T, seed uint64, broken *failure) {
	t.Helper()
	short := shrunk(seed, broken.promise)
	trace, broken := traced(short, false)
	t.Fatalf("OHMEM_SEED=%d fails, and shrinks to %d steps\n%v\n%s", seed, len(short), broken, trace)
}

func shrunk(seed uint64, p promise) script {
	return shrink(generate(seed), func(s script) bool {
		f := newWorld().play(s)
		return f != nil && f.promise == p
	})
}

func traced(s script, detailed bool) (string, *failure) {
	w := newWorld()
	w.trace, w.detailed = new(strings.Builder), detailed
	broken := w.play(s)
	return w.trace.String(), broken
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func number(t *testing.T, variable string) (uint64, bool) {
	t.Helper()
	value := os.Getenv(variable)
	n, err := strconv.ParseUint(value, 10, 64)
	if value != "" && err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return n, value != ""
}
