//go:build !race

package sim

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A mutant is ohmem without one rule. In the new text, MUTANT is true while that rule is the one removed.
// A rule that is enforced in two places has two entries in a row.
type mutant struct {
	name, file, old, new string
}

var mutants = []mutant{
	{"a revision descends from every head of its version", "replica/heads.go",
		"if h.Body == rev.Body && h.ID != rev.ID {", "if !MUTANT && h.Body == rev.Body && h.ID != rev.ID {"},
	{"a stale save is a second head", "replica/stale.go",
		"if id.IsZero() || id == rec.file.rev {", "if MUTANT || id.IsZero() || id == rec.file.rev {"},
	{"a stale save gets its sibling at once", "replica/capture.go",
		"r.noteLoss(rec, was, rev)", "r.noteLoss(rec, was, rev)\nif MUTANT && !was.stale.IsZero() { delete(r.due, rec.name) }"},
	{"check-out records its intent", "replica/recover.go",
		"for i := range rec.intents {", "if MUTANT { rec.intents = nil }\nfor i := range rec.intents {"},
	{"each machine keeps its own version", "replica/plan.go",
		"best, bestRank := 0, -1", "if MUTANT { return 0 }\nbest, bestRank := 0, -1"},
	{"ties go to the version that is not deleted", "replica/plan.go",
		"if !v[0].Deleted() {", "if !MUTANT && !v[0].Deleted() {"},
	{"removing a sibling settles only that sibling", "replica/capture.go",
		"rev.Kind = note.Resolution", "rev.Kind = note.Resolution\nif MUTANT { rev.Parents = version(rec.heads()).ids() }"},
	{"resolve settles only the sibling named", "replica/resolve.go",
		"Parents: slices.Concat(sides...).ids(),\n\t}", "Parents: slices.Concat(sides...).ids(),\n}\nif MUTANT { rev.Parents = version(rec.heads()).ids() }"},
	{"an automatic merge has one id", "replica/merge.go",
		`if program == "" {`, `if !MUTANT && program == "" {`},
	{"an entry names the drafts that it skips", "replica/outgoing.go",
		"if to := r.movedTo(draft); to != nil {", "if MUTANT { rev.Supersedes = nil }\nif to := r.movedTo(draft); to != nil {"},
	{"resume publishes the lost entries again", "replica/ingest.go",
		"r.check(err) && !present(rev.ID) {", "r.check(err) && !present(rev.ID) && !MUTANT {"},
	{"a file without a baseline adopts its revision", "replica/adopt.go",
		"if len(t.bases) > 0 {", "if MUTANT || len(t.bases) > 0 {"},
	{"an unknown sibling adopts its head", "replica/adopt.go",
		"if r.owners[want.path] != nil {", "if MUTANT || r.owners[want.path] != nil {"},
	{"the manifest is replaced by compare-and-swap", "sim/store_test.go",
		"if b.tag != old {", "if !MUTANT && b.tag != old {"},

	{"the log must extend the one last seen", "engine/gate.go",
		"start.After(entries[:seen]...) != from {", "start.After(entries[:seen]...) != from && !MUTANT {"},
	{"files are synced before their baselines", "replica/ledger.go",
		"if err := r.Dir.Sync(", "if MUTANT { clear(r.touched) }\nif err := r.Dir.Sync("},
	{"a displaced file is examined", "replica/intent.go",
		"case err == nil && !in.sibling:", "case MUTANT:\ncase err == nil && !in.sibling:"},
	{"nothing is sent while sync is off", "engine/terms.go",
		"if t.Blocked != nil {", "if !MUTANT && t.Blocked != nil {"},
	{"nothing is sent under another pin", "engine/terms.go",
		"case p == Pin{} || p == to:", "case MUTANT, p == Pin{} || p == to:"},
	{"nothing is sent while read-only", "engine/turn.go",
		"if now.ReadOnly {", "if !MUTANT && now.ReadOnly {"},
	{"nothing is sent while read-only", "engine/round.go",
		"&& !r.terms.ReadOnly }", "&& (MUTANT || !r.terms.ReadOnly) }"},
}

const mutantVariable = "OHMEM_MUTANT"

// The product has no switches. They are put into a copy of its source, which is compiled once.
func TestEachRuleIsMissedWhenRemoved(t *testing.T) {
	if os.Getenv(mutantVariable) != "" {
		hunt(t)
		return
	}
	binary, self := buildWith(t, mutants), "-test.run=^"+t.Name()+"$"
	without := func(t *testing.T, rule string) (verdict string, caught bool) {
		child := exec.CommandContext(t.Context(), binary, self)
		child.Env = append(os.Environ(), mutantVariable+"="+rule)
		output, err := child.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		verdict, _, _ = strings.Cut(string(output), "\n")
		return verdict, strings.HasPrefix(verdict, "caught")
	}
	if verdict, caught := without(t, "no rule"); caught {
		t.Fatalf("with every rule in place, ohmem is %s", verdict)
	}
	for _, m := range slices.CompactFunc(slices.Clone(mutants), func(a, b mutant) bool { return a.name == b.name }) {
		t.Run(m.name, func(t *testing.T) {
			verdict, caught := without(t, m.name)
			if !caught {
				t.Fatal("no seed or script fails without it")
			}
			t.Log(verdict)
		})
	}
}

// hunt says what first fails. Seeds come before scripts, as they are written with no rule in mind.
func hunt(t *testing.T) {
	if seed, _, broken := search(usualSeeds / 4); broken != nil {
		fmt.Printf("caught by seed %d: %s\n", seed, broken.promise)
		return
	}
	for name, s := range scripts(t) {
		if broken := newWorld().play(s); broken != nil {
			fmt.Printf("caught by the script %s: %s\n", name, broken.promise)
			return
		}
	}
}

// buildWith compiles this package's tests with every mutant in them, each off until it is named.
func buildWith(t *testing.T, mutants []mutant) (binary string) {
	t.Helper()
	sources := map[string]string{}
	for _, m := range mutants {
		if sources[m.file] == "" {
			source, err := os.ReadFile("../" + m.file)
			must(t, err)
			sources[m.file] = string(source)
		}
		if n := strings.Count(sources[m.file], m.old); n != 1 {
			t.Fatalf("to remove the rule that %s, %s must have this once, and has it %d times:\n%s", m.name, m.file, n, m.old)
		}
		sources[m.file] = strings.Replace(sources[m.file], m.old, strings.ReplaceAll(m.new, "MUTANT", fmt.Sprintf("(removedRule == %q)", m.name)), 1)
		pkg := path.Dir(m.file)
		sources[pkg+"/removed.go"] = fmt.Sprintf("package %s\nimport \"os\"\nvar removedRule = os.Getenv(%q)\n", pkg, mutantVariable)
	}
	dir, replace := t.TempDir(), map[string]string{}
	for file, source := range sources {
		copied := filepath.Join(dir, strings.ReplaceAll(file, "/", "-"))
		must(t, os.WriteFile(copied, []byte(source), 0o600))
		replace["../"+file] = copied
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	must(t, err)
	binary, config := filepath.Join(dir, "sim.test"), filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(config, overlay, 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", config, "-c", "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}
