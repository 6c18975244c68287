package settle

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ohmem/sync/internal/note"
)

func TestWhatIsCapturedAndWhen(t *testing.T) {
	for name, test := range map[string]struct{ script, atOnce, inTheEnd string }{
		"a deletion waits out the grace":  {"unlink a.md; wait 390", "", "a.md=(deleted)"},
		"and no longer":                   {"unlink a.md; wait 400", "a.md=(deleted)", ""},
		"a sibling has the grace too":     {"rename a.conflict.md a.conflict.md~; wait 300; create 1 a.conflict.md; write 1 x; close 1", "a.conflict.md=x", ""},
		"moved aside and back":            {"rename a.md aside; wait 300; rename aside a.md", "", ""},
		"a move":                          {"rename a.md b.md", "b.md=old", "a.md=(deleted)"},
		"files go in the order they went": {"rename a.md 0.md; rename 0.md b.md", "0.md=old b.md=old", "a.md=(deleted) 0.md=(deleted)"},
		"taking theirs needs no grace":    {"rename a.conflict.md a.md", "a.conflict.md=(deleted)", ""},
		"an exchange":                     {"create 1 b.md; write 1 x; close 1; exchange a.md b.md", "b.md=x b.md=old a.md=x", ""},
		"a new empty note":                {"create 1 b.md; close 1", "b.md=", ""},
		"emptied on purpose":              {"open-trunc 1 a.md; close 1", "a.md=", ""},
		"emptied by name":                 {"empty a.md", "a.md=", ""},
		"an append waits for quiet":       {"open-append 1 a.md; write 1 x; close 1; wait 90", "", "a.md=oldx"},
		"a new log is never empty":        {"create-append 1 b.md; flush 1; wait 5000; write 1 x; close 1", "b.md=x", ""},
		"a log that stays open":           {"open-append 1 a.md; write 1 x; wait 100; write 1 y", "a.md=oldx", "a.md=oldxy"},
		"a rewrite that stays open":       {"open-trunc 1 a.md; write 1 x; flush 1; wait 9000", "", ""},
		"is captured at fsync":            {"open-trunc 1 a.md; write 1 x; fsync 1; write 1 y", "a.md=x", ""},
		"an append before a deletion":     {"open-append 1 a.md; write 1 x; unlink a.md; write 1 y; close 1", "a.md=oldx", "a.md=(deleted)"},
		"an append after a late release":  {"open-trunc 1 a.md; write 1 x; flush 1; open-append 2 a.md; write 2 y; release 1", "a.md=x", "a.md=xy"},
		"another's unfinished text":       {"open-trunc 1 a.md; write 1 x; pid 2; open-trunc 2 a.md; write 2 y; close 2; close 1", "a.md=x a.md=y", ""},
		"a writer of a replaced file":     {"open 1 a.md; create 2 t; write 2 y; close 2; rename t a.md; write 1 x; close 1", "a.md=y", ""},
		"a folder moves during a save":    {"create 1 d/b.md; write 1 x; rename d e; write 1 y; close 1", "e/b.md=xy", ""},
		"a hidden one comes into view":    {"create 1 .d/b.md; write 1 x; rename .d e; wait 5000; close 1", "e/b.md=x", ""},
		"two folders change places": {
			"create 1 d/b.md; write 1 x; create 2 e/c.md; write 2 y; exchange d e; close 1; close 2", "e/b.md=x d/c.md=y", "",
		},
		"other files are never captured": {"create 1 a.txt; write 1 x; close 1; create 2 .b.md; close 2; unlink a.txt", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMount("a.md", "a.conflict.md").run(test.script)
			wantRevisions(t, m, strings.Fields(test.atOnce)...)
			wantRevisions(t, m.run("wait 9000"), strings.Fields(test.atOnce+" "+test.inTheEnd)...)
		})
	}
}

func TestEndlessBurstOfAppendsIsCapturedNowAndThen(t *testing.T) {
	m := newMount("a.md")
	start := m.now
	for n := 1; n <= 1600; n++ {
		m.run(fmt.Sprintf("pid %d; open-append %[2]d a.md; flush %[2]d; write %[2]d x; close %[2]d", 1+n%8, n))
	}
	bursts := int(m.now.Sub(start) / longestBurst)
	if m.run("wait 100"); len(m.saves) < bursts || len(m.saves) > bursts+1 || m.captured["a.md"] != "old"+strings.Repeat("x", 1600) {
		t.Fatalf("%d revisions in %v, the last of %d bytes", len(m.saves), m.now.Sub(start), len(m.captured["a.md"]))
	}
	if save := m.saves[0]; save.Replaces || len(save.With) != 8 {
		t.Errorf("got %+v", save)
	}
}

func TestSaveNamesItsWriterAndWhoHasReadIt(t *testing.T) {
	for script, want := range map[string]Save{
		"pid 2; open-trunc 1 a.md; write 1 x; pid 0; close 1":        {By: Process{PID: 2}, Replaces: true},
		"create 1 t; write 1 x; close 1; pid 2; rename t a.md":       {By: Process{PID: 2}, Replaces: true},
		"open-append 1 a.md; write 1 x; pid 2; read a.md; read a.md": {By: Process{PID: 1}, Readers: []Process{{PID: 2}}},
		"open-append 1 a.md; write 1 x; pid 2; read a.md; write 1 y": {By: Process{PID: 1}},
	} {
		want.Path = "a.md"
		if diff := cmp.Diff([]Save{want}, newMount("a.md").run(script+"; wait 100").saves); diff != "" {
			t.Errorf("%s: %s", script, diff)
		}
	}
}

func TestOnlyAReplacementIsAnnouncedAndOnlyOnce(t *testing.T) {
	by := Process{PID: 1}
	for _, test := range []struct {
		script string
		op     Op
		want   Replacement
	}{
		{"read a.md", Op{Kind: Open, Path: "a.md", Handle: 1, Flags: os.O_TRUNC, By: by}, Replacement{"a.md", by}},
		{"read a.md", Op{Kind: Rename, Path: "t", To: "a.md", By: by}, Replacement{"a.md", by}},
		{"open 1 a.md", Op{Kind: Write, Handle: 1}, Replacement{"a.md", by}},
		{"open-trunc 1 a.md", Op{Kind: Write, Handle: 1}, Replacement{}},
		{"open-append 1 a.md", Op{Kind: Write, Handle: 1}, Replacement{}},
	} {
		if _, got := newMount("a.md").run(test.script).Before(test.op); got != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestWriteThatBypassesTheMountIsCapturedAsUnseen(t *testing.T) {
	m := newMount("a.md")
	*m.files["a.md"] = "round"
	m.capture(m.Found("a.md", m.now, m.now))
	wantRevisions(t, m.run("wait 99"))
	if wantRevisions(t, m.run("wait 1"), "a.md=round"); !m.saves[0].Unseen {
		t.Errorf("got %+v", m.saves[0])
	}
	*m.files["a.md"] = "unnoticed"
	wantRevisions(t, m.run("open-trunc 1 a.md"), "a.md=round", "a.md=unnoticed")
	m.capture(m.Found("a.md", m.now, m.now)) // the echo of that truncation
	wantRevisions(t, m.run("wait 9000"), "a.md=round", "a.md=unnoticed")
}

func TestCommandWaitsOnlyForSavesThatAreOver(t *testing.T) {
	for script, want := range map[string]time.Duration{
		"unlink a.md":                            Grace,
		"open-append 1 a.md; write 1 x; close 1": Quiet,
		"open-trunc 1 a.md; write 1 x; flush 1":  lateRelease,
		"open-trunc 1 a.md; flush 1; write 1 x":  0,
		"open-trunc 1 a.md; write 1 x; close 1":  0,
		"open 1 a.md; flush 1":                   0,
	} {
		m := newMount("a.md").run(script)
		if got := max(0, m.Awaited().Sub(m.now.Add(-time.Millisecond))); got != want {
			t.Errorf("%s: %v, want %v", script, got, want)
		}
	}
}

func TestEndingEarlyTakesOnlyWholeSaves(t *testing.T) {
	const script = "open-append 1 closed.md; write 1 x; close 1; open-append 2 log.md; write 2 x; " +
		"open-trunc 3 half.md; write 3 x; unlink gone.md"
	paths := []string{"closed.md", "log.md", "half.md", "gone.md"}
	m := newMount(paths...).run(script)
	for _, path := range paths {
		if save := m.Demand(path); !m.Unsettled(path) {
			m.capture([]Save{save})
		}
	}
	wantRevisions(t, m, "closed.md=oldx")
	m = newMount(paths...).run(script)
	m.capture(m.Drain())
	wantRevisions(t, m, "closed.md=oldx", "log.md=oldx")
}

// randomStep returns an operation that the files allow. A new handle is n, and so is new text.
func randomStep(random *rand.Rand, m *mount, n int) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	anyPath := func() string { return pick("d/", "e/") + pick("a.md", "a.conflict.md", "t") }
	path, other, handles := anyPath(), anyPath(), slices.Sorted(maps.Keys(m.opened))
	switch roll := random.IntN(12); {
	case roll == 0:
		return pick("wait 50", "wait 500", "pid 1", "pid 2", "exchange d e")
	case roll < 7 && len(handles) > 0:
		h := handles[random.IntN(len(handles))]
		return fmt.Sprintf(pick("write %[1]d %[2]d", "write %[1]d %[2]d", "truncate %[1]d", "flush %[1]d", "fsync %[1]d", "close %[1]d", "close %[1]d"), h, n)
	case m.files[path] == nil:
		return fmt.Sprint(pick("create ", "create-append "), n, " ", path)
	case roll < 10 || path == other:
		return fmt.Sprint(pick("open ", "open-rw ", "open-trunc ", "open-append "), n, " ", path)
	case m.files[other] != nil && random.IntN(3) == 0:
		return "exchange " + path + " " + other
	}
	return pick("unlink ", "empty ", "chmod ", "rename ", "rename ") + path + " " + other
}

func TestAnyOperationsEndWithEveryNoteCaptured(t *testing.T) {
	for seed := range uint64(1000) {
		random, m := rand.New(rand.NewPCG(seed, 0)), newMount("d/a.md")
		var steps []string
		for n := range 5 + int(seed%30) {
			steps = append(steps, randomStep(random, m, n+1))
			if m.run(steps[n]); steps[n] == "exchange d e" {
				m.noticeAll()
			}
		}
		for _, h := range slices.Sorted(maps.Keys(m.opened)) {
			m.use("release", h, "")
		}
		m.wait(Grace)
		want := map[string]string{}
		for path, text := range m.files {
			if note.IsMarkdown(path) {
				want[path] = *text
			}
		}
		maps.DeleteFunc(m.captured, func(_, text string) bool { return text == deleted })
		if !m.Idle() || !maps.Equal(m.captured, want) {
			t.Fatalf("seed %d: %s\ncaptured %q of %q; idle: %v", seed, strings.Join(steps, "; "), m.captured, want, m.Idle())
		}
	}
}

// noticeAll does what a replica does for the files of a folder that was renamed.
func (m *mount) noticeAll() {
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(m.files)), maps.Keys(m.captured)) {
		m.capture(m.Found(path, m.now, m.now))
	}
}
