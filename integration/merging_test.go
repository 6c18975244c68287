//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"ohmem/integration/internal/rig"
)

// concurrentEdits are what two agents do to one note. With no merged text, it must stay a conflict.
var concurrentEdits = map[string]struct{ base, onA, onB, merged string }{
	"rows added to an index": {
		"| note | about |\n|---|---|\n| a.md | first |\n",
		"| note | about |\n|---|---|\n| a.md | first |\n| b.md | second |\n",
		"| note | about |\n|---|---|\n| a.md | first |\n| c.md | third |\n",
		"| note | about |\n|---|---|\n| a.md | first |\n| b.md | second |\n| c.md | third |\n",
	},
	"lines added to a log": {
		"# Log\n09:00 began\n", "# Log\n09:00 began\n11:00 tested\n", "# Log\n09:00 began\n10:00 built\n",
		"# Log\n09:00 began\n10:00 built\n11:00 tested\n",
	},
	"a line removed and another added": {
		"- milk\n- eggs\n- tea\n", "- eggs\n- tea\n", "- milk\n- eggs\n- tea\n- rice\n", "- eggs\n- tea\n- rice\n",
	},
	"both rewrite the stamp": {
		"---\nmodified: 2025-01-01\n---\n- milk\n- tea\n",
		"---\nmodified: 2025-03-01\n---\n- oat milk\n- tea\n",
		"---\nmodified: 2025-02-01\n---\n- milk\n- tea\n- rice\n",
		"---\nmodified: 2025-03-01\n---\n- oat milk\n- tea\n- rice\n",
	},
	"converted to CRLF": {
		"# Plan\nship on Monday\n", "# Plan\r\nship on Monday\r\n", "# Plan\nship on Friday\n", "# Plan\r\nship on Friday\r\n",
	},
	"a table padded": {
		"|job|state|\n|-|-|\n|build|red|\n|docs|stale|\n",
		"| job   | state |\n| ----- | ----- |\n| build | red   |\n| docs  | stale |\n",
		"|job|state|\n|-|-|\n|build|green|\n|docs|stale|\n",
		"| job   | state |\n| ----- | ----- |\n|build|green|\n| docs  | stale |\n",
	},
	"the same words":   {"ship on Monday\n", "ship on Friday\n", "ship on Sunday\n", ""},
	"the same counter": {"runs: 5\n", "runs: 6\n", "runs: 7\n", ""},
}

func TestConcurrentEditsMergeOrStayAConflict(t *testing.T) {
	t.Parallel()
	base, onA, onB, wantOnA, wantOnB := notes{}, notes{}, notes{}, notes{}, notes{}
	for stem, edit := range concurrentEdits {
		name := stem + ".md"
		base[name], onA[name], onB[name] = edit.base, edit.onA, edit.onB
		if wantOnA[name], wantOnB[name] = edit.merged, edit.merged; edit.merged == "" {
			wantOnA[name], wantOnA[siblingOf(name)] = edit.onA, edit.onB
			wantOnB[name], wantOnB[siblingOf(name)] = edit.onB, edit.onA
		}
	}
	for _, merge := range []string{"manual", "auto"} {
		t.Run(merge, func(t *testing.T) {
			mountedOrNot(t, base, func(t *testing.T, a, b *rig.Machine) {
				a.Must("config", "sync.merge", merge)
				b.Must("config", "sync.merge", merge)
				a.WriteAll(onA)
				b.WriteAll(onB)
				rig.Sync(a, b)
				if merge == "manual" {
					b.Exits(3, "resolve", "--all", "--merge")
				}
				rig.Sync(b, a)
				a.Want(wantOnA)
				b.Want(wantOnB)
			})
		})
	}
}

func TestEightAgentsOnTwoMachinesKeepEveryLineOfOneIndex(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"index.md": "# Log\n"})
	want := []string{"# Log\n"}
	var agents []*agent
	for _, m := range []*rig.Machine{a, b} {
		m.Must("config", "sync.merge", "auto")
		m.Mount()
		agents = append(agents, startAgent(t, m), startAgent(t, m), startAgent(t, m), startAgent(t, m))
	}
	var working errgroup.Group
	for i, writer := range agents {
		var lines []string
		for n := range 50 {
			lines = append(lines, fmt.Sprintf("- agent %d found fact %d\n", i, n))
		}
		want = append(want, lines...)
		working.Go(func() error { return writer.addLines("index.md", lines) })
	}
	rig.Check(t, working.Wait())
	exchange(a, b)
	wantOnBoth(t, a, b, notes{"index.md": a.Read("index.md")})
	wantLines(t, a.Read("index.md"), want)
}

// addLines syncs now and then, so that the machines also meet while the agents are at work.
func (a *agent) addLines(note string, lines []string) error {
	for _, line := range lines {
		if _, err := a.try(addLine, note, line); err != nil {
			return err
		}
		if strings.HasSuffix(line, "5\n") {
			if r := a.machine.Run("sync"); r.Code != 0 && r.Code != 3 {
				return fmt.Errorf("ohmem sync: %v", r)
			}
		}
	}
	return nil
}
