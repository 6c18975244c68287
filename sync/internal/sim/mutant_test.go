//go:build !race

package sim

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// rules are the sentences of the marks under sync/internal. A mutant is ohmem without one of them, at
// every place that is marked with it.
var rules = []string{
	// History and conflicts.
	"A revision descends from every head of its version.",
	"An entry names its published ancestors and the drafts that it skips.",
	"Each machine keeps its own version under the name of the note.",
	"A tie goes to the version that is not deleted.",
	"Removing a sibling settles the version that it showed.",
	"A resolution settles only the sibling that it names.",
	"An automatic merge has the same id on every machine.",

	// Crashes and lost caches.
	"Files are synced before their baselines are committed.",
	"Recovery finishes a check-out that a crash interrupted.",
	"A note that check-out had moved aside is not taken for deleted.",
	"A save that check-out displaces becomes a draft.",
	"A file without a baseline adopts the revision that it equals.",
	"An unknown sibling adopts the head that it equals.",

	// Stale and slow saves.
	"A stale save descends from what its writer read.",
	"A save that outlasts the grace keeps what its writer never saw.",
	"A read in the last moment before a save does not hide an earlier one.",
	"A session has not seen what one of its processes only filtered.",
	"A blind save that drops another writer's new lines is listed.",

	// Programs that overlap.
	"What a program writes to a note that has been replaced under it is recorded.",
	"An append to a note that a save has just emptied is recorded beside that save.",
	"A save from a read of half a rewrite descends from nothing.",
	"A reader that a rewrite overtakes may have read any part of it.",

	// Moves.
	"A note that is found under another name with its inode has moved.",
	"A new file that reuses an inode is not the note that had it.",
	"An edit is not merged into another note that has taken the name.",
	"An edit follows a move only into the note that was moved.",

	// Wipes.
	"The loss of all of three or more notes is a wipe.",
	"A wipe is held until it is confirmed.",

	// The store.
	"The manifest is replaced by compare-and-swap.",
	"The log must extend the one last seen.",
	"Resuming publishes the lost entries again.",
	"Nothing is sent while sync is off.",
	"Nothing is sent under another pin.",
	"Nothing is sent from a read-only vault.",
}

const (
	mutantVariable = "OHMEM_MUTANT"
	failurePrefix  = "fails\t"
)

// The product has no switches. They are put into a copy of its source, which is compiled once.
func TestEachRuleIsMissedWhenRemoved(t *testing.T) {
	if os.Getenv(mutantVariable) != "" {
		listFailures(t)
		return
	}
	mutations := mutateAll(t)
	marked := map[string]bool{}
	for file, m := range mutations {
		for _, rule := range m.rules {
			if marked[rule] = true; !slices.Contains(rules, rule) {
				t.Errorf("%s has a mark that no mutant removes: add %q to the rules in mutant_test.go", file, rule)
			}
		}
	}
	binary, self := build(t, mutations), "-test.run=^"+t.Name()+"$"
	for _, rule := range rules {
		t.Run(rule, func(t *testing.T) {
			if !marked[rule] {
				t.Fatalf("nothing under sync/internal has this mark: put it above the statement or case that enforces the rule\n%s%s", markPrefix, rule)
			}
			t.Log(hunt(t, rule, binary, self))
		})
	}
}

// trials yields what a mutant must fail. Scripts come first, since they are few and short.
func trials(t *testing.T) iter.Seq2[string, script] {
	return func(yield func(string, script) bool) {
		for name, s := range scripts(t) {
			if !yield(name, s) {
				return
			}
		}
		for seed := uint64(1); seed <= usualSeeds; seed++ {
			if !yield(fmt.Sprint("seed ", seed), generate(seed)) {
				return
			}
		}
	}
}

// listFailures is the mutant's half of the hunt.
func listFailures(t *testing.T) {
	debug.SetGCPercent(lazyGC)
	for name, s := range trials(t) {
		if broken := newWorld().play(s); broken != nil {
			fmt.Printf("%s%s: %s\t%q\n", failurePrefix, name, broken.promise, s)
		}
	}
}

// hunt runs a mutant until it fails a script that passes with the rule in place, and says how.
func hunt(t *testing.T, rule, binary, argument string) string {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var stderr strings.Builder
	mutant := exec.CommandContext(ctx, binary, argument)
	mutant.Env, mutant.Stderr = append(os.Environ(), mutantVariable+"="+rule), &stderr
	stdout, err := mutant.StdoutPipe()
	must(t, err)
	must(t, mutant.Start())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		line, failed := strings.CutPrefix(lines.Text(), failurePrefix)
		verdict, quoted, _ := strings.Cut(line, "\t")
		if source, err := strconv.Unquote(quoted); failed && err == nil && newWorld().play(parse(source)) == nil {
			stop()
			_ = mutant.Wait() // it was killed
			return "caught by " + verdict
		}
	}
	if err := mutant.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	t.Fatal("no seed or script fails without it")
	return ""
}

// mutateAll returns the files under sync/internal that have marks, by path.
func mutateAll(t *testing.T) map[string]mutation {
	t.Helper()
	mutations := map[string]mutation{}
	must(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil || !bytes.Contains(source, []byte(markPrefix)) {
			return err
		}
		m, err := mutate(path, source)
		if len(m.rules) > 0 {
			mutations[path] = m
		}
		return err
	}))
	return mutations
}

// build compiles this package's tests with every mutant in them, each off until it is named.
func build(t *testing.T, mutations map[string]mutation) (binary string) {
	t.Helper()
	sources := map[string][]byte{}
	for path, m := range mutations {
		sources[path] = m.source
		sources[filepath.Join(filepath.Dir(path), "removed_rule.go")] = fmt.Appendf(nil,
			"package %s\nimport \"os\"\nvar removedRule = os.Getenv(%q)\n", m.pkg, mutantVariable)
	}
	dir, replace := t.TempDir(), map[string]string{}
	for i, path := range slices.Sorted(maps.Keys(sources)) {
		replace[path] = filepath.Join(dir, fmt.Sprintf("%d-%s", i, filepath.Base(path)))
		must(t, os.WriteFile(replace[path], sources[path], 0o600))
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	must(t, err)
	binary, config := filepath.Join(dir, "sim.test"), filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(config, overlay, 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", config, "-c", "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("the source does not compile once its marked statements can be skipped: %v\n%s", err, output)
	}
	return binary
}
