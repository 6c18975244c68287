package index

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ohmem/sync"
)

var now = time.Date(2026, 3, 10, 15, 0, 0, 0, time.UTC)

// vault has n notes named by name, in sync.
func vault(n int, name func(int) string) Vault {
	v := Vault{Now: now, Summary: func(r sync.Revision) string { return "about " + r.Path[:min(len(r.Path), 100)] }}
	v.Status.State, v.Status.LastSync, v.Status.Remote = sync.Idle, now, "s3://notes"
	for i := range n {
		v.Notes = append(v.Notes, sync.Revision{Path: name(i), Local: true, Time: now.Add(-time.Duration(i%977) * time.Minute)})
	}
	slices.SortFunc(v.Notes, func(a, b sync.Revision) int { return strings.Compare(a.Path, b.Path) })
	return v
}

func flat(i int) string { return fmt.Sprintf("n%d.md", i) }

func TestTroubleThenArrivalsThenNotes(t *testing.T) {
	v := vault(3, flat)
	v.Notes[1].Local, v.Notes[1].Machine = false, "desk\ntop"
	v.Notes[2].Local, v.Notes[2].Time = false, now.AddDate(0, 0, -5)
	v.Status.Conflicts = []string{"n0.md"}
	v.Status.Dropped = []sync.Dropped{{Path: "n1.md", Revision: "5c1e09aa", Lines: []string{"a secret", "another"}}}
	v.Status.Held = []sync.Held{{Path: "n2.md", Reason: "conflict_markers", Hint: "remove them"}}
	v.Status.State, v.Status.Cause, v.Status.Hint = sync.AuthRequired, "access denied", "sign in again"
	_, got, _ := strings.Cut(Render(v), "\n## ")
	want := `Needs attention

- 1 note in conflict: there is another version besides yours. Read the note with the ` + "`memory` tool to see both, then settle it with the action `resolve`." + `
  - n0.md
- 1 note with dropped lines: a save here left out what another machine or session had just added. The ` +
		"`memory` tool's `resolve` puts them back with the choice `merge`; use `mine` only if the removal was meant." + ` If the note has a conflict, resolve that first.
  - n1.md (2 lines)
- 1 note held back from sync. Fix what you can, but only the user may allow a held note to sync.
  - n2.md (conflict markers): remove them
- Sync has stopped: access denied. Notes are saved here, but other machines' changes are not arriving. Tell the user: sign in again

## Recently changed on other machines

- n1.md (desk top, 2026-03-10)

## Notes (3)

- n0.md: about n0.md
- n1.md: about n1.md
- n2.md: about n2.md
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNobodyIsToldToReleaseAnOpenNote(t *testing.T) {
	v := vault(1, flat)
	v.Status.Held = []sync.Held{{Path: "n0.md", Reason: sync.HoldOpen, Detail: "tail (process 12) has it open", Hint: "close it"}}
	if got := Render(v); !strings.Contains(got, "- 1 note held back from sync.\n  - n0.md (open): close it\n") {
		t.Error(got)
	}
}

func TestManyHeldNotesHideNeitherTheirWayOutNorAnotherReason(t *testing.T) {
	v := vault(1026, flat)
	for _, r := range v.Notes {
		v.Status.Held = append(v.Status.Held, sync.Held{Path: r.Path, Reason: sync.HoldWipe, Hint: "restore them"})
	}
	v.Status.Held = append(v.Status.Held, sync.Held{Path: "z.md", Reason: sync.HoldCredential, Hint: "take it out"})
	got := Render(v)
	for _, want := range []string{"  - 1,026 notes (wipe): restore them\n    - n0.md\n", " not listed)\n  - z.md (credential): take it out\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestSyncIsMentionedOnlyWhenSomethingIsMissed(t *testing.T) {
	for _, c := range []struct {
		state sync.State
		last  time.Time
		want  string
	}{
		{sync.Idle, now.Add(-20 * time.Hour), ""},
		{sync.Disabled, time.Time{}, ""},
		{sync.Disabled, now, "Sync has stopped"},
		{sync.NeedsDecision, time.Time{}, "Sync has stopped"},
		{sync.Idle, time.Time{}, "not been synced yet"},
		{sync.CommittedNotPushed, now.AddDate(0, 0, -2), "stale: the last one was on 2026-03-08"},
	} {
		v := vault(1, flat)
		v.Status.State, v.Status.LastSync = c.state, c.last
		if got := Render(v); !strings.Contains(got, c.want) || strings.Contains(got, "Needs attention") != (c.want != "") {
			t.Errorf("%s, last synced %v: want %q in\n%s", c.state, c.last, c.want, got)
		}
	}
}

func TestRoundsAndHoursChangeNoByte(t *testing.T) {
	v := vault(3000, func(i int) string { return fmt.Sprintf("f%d/n%d.md", i%90, i) })
	v.Notes[7].Local = false
	want := Render(v)
	for _, state := range []sync.State{sync.Debouncing, sync.Committing, sync.Fetching, sync.Pushing, sync.CommittedNotPushed} {
		v.Now = v.Now.Add(time.Hour)
		v.Status.State, v.Status.LastSync, v.Status.Cause = state, v.Now, "request "+string(state)
		if diff := cmp.Diff(want, Render(v)); diff != "" {
			t.Errorf("%s: %s", state, diff)
		}
	}
}

func TestAnyVaultFitsAndEveryNoteIsCounted(t *testing.T) {
	shapes := map[string]func(int) string{
		"flat":          flat,
		"one folder":    func(i int) string { return "all/" + flat(i) },
		"a folder each": func(i int) string { return fmt.Sprintf("f%d/n.md", i) },
		"deep":          func(i int) string { return fmt.Sprintf("a/b%d/c%d/d/e/n%d.md", i%7, i%31, i) },
		"long names":    func(i int) string { return strings.Repeat(strings.Repeat("😀", 60)+"/", 9) + flat(i) },
	}
	leftOut := regexp.MustCompile(`Left out for space: (\d+) of`)
	for shape, name := range shapes {
		for _, n := range []int{1, 100, 300, 20_000} {
			if n > 300 && shape == "long names" {
				n = 2000
			}
			v := vault(n, name)
			v.Status.State, v.Status.Cause, v.Status.Hint = sync.NeedsDecision, strings.Repeat("😀", 5000), strings.Repeat("😀", 5000)
			for i, r := range v.Notes[:min(n, 1000)] {
				v.Notes[i].Local = false
				v.Status.Conflicts = append(v.Status.Conflicts, r.Path)
				v.Status.Dropped = append(v.Status.Dropped, sync.Dropped{Path: r.Path, Lines: []string{r.Path}})
				v.Status.Held = append(v.Status.Held, sync.Held{Path: r.Path, Reason: "wipe", Hint: r.Path})
			}
			reads, summary := 0, v.Summary
			v.Summary = func(r sync.Revision) string { reads++; return summary(r) }
			got := Render(v)
			listed, left := strings.Count(got, ": about "), 0
			if match := leftOut.FindStringSubmatch(got); match != nil {
				left, _ = strconv.Atoi(match[1])
			}
			if len(got) >= 10_000 || listed == 0 || listed+left != n || reads > 1000 {
				t.Errorf("%d notes, %s: %d bytes, %d listed, %d left out, %d read", n, shape, len(got), listed, left, reads)
			}
		}
	}
}

func TestLargeFoldersFoldFirst(t *testing.T) {
	got := Render(vault(2004, func(i int) string {
		if i < 2000 {
			return []string{"big/", "huge/", "huge/", "huge/"}[i%4] + flat(i)
		}
		return []string{"MEMORY.md", "top.md", "small/a.md", "small/b.md"}[i-2000]
	}))
	for _, want := range []string{"- MEMORY.md: ", "- top.md: ", "- small/a.md: ", "- small/b.md: ", " more)\n- big/n", "- huge/ (1,500 notes)\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}
