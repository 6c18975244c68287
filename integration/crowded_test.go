//go:build linux

package integration

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// A scribe adds lines to one note, always in one way. Now and then it stalls with the file open, for
// longer than others wait.
type scribe struct {
	*agent
	way    verb
	random *rand.Rand
}

func (s scribe) add(line string) (err error) {
	step := func(v verb, text string) (got string) {
		if err == nil {
			got, err = s.try(v, "MEMORY.md", text)
		}
		if s.random.IntN(30) == 0 {
			time.Sleep(time.Duration(s.random.IntN(900)) * time.Millisecond)
		}
		return got
	}
	if s.way == appendTo {
		step(openToAppend, "")
		step(writeOpen, line)
		step(closeOpen, "")
		return err
	}
	step(openToRead, "")
	lines := append(wholeLines(step(readOpen, "")), line)
	if step(closeOpen, ""); s.way == renameOver {
		step(renameOver, strings.Join(lines, ""))
		return err
	}
	step(openToRewrite, "")
	step(writeOpen, strings.Join(lines[:len(lines)/2], ""))
	step(writeOpen, strings.Join(lines[len(lines)/2:], ""))
	step(closeOpen, "")
	return err
}

const firstLines = "- writer 99 line 1\n- writer 99 line 2\n- writer 99 line 3\n"

var scribesLine = regexp.MustCompile(`^- writer \d+ line \d+\n$`)

// wholeLines leaves out what a reader makes of two texts when a rewrite overtakes it, as on any disk.
func wholeLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if scribesLine.MatchString(line) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// OHMEM_LINES is how many lines each writer adds, and OHMEM_BUSY how many loops compete for the processors.
func TestACrowdOfWritersOfOneNoteLosesNoLine(t *testing.T) {
	t.Parallel()
	if os.Getenv("OHMEM_BUSY") != "" {
		m := rig.NewProject(t).Machine("busy")
		for range rig.Setting(t, "OHMEM_BUSY", 0) {
			loop := m.Command("sh", "-c", "while :; do :; done")
			rig.Check(t, loop.Start())
			t.Cleanup(func() { _ = loop.Wait() })
		}
	}
	for _, merge := range []string{"manual", "auto"} {
		t.Run(merge, func(t *testing.T) {
			t.Parallel()
			project, store := rig.NewProject(t), rig.Folder(t)
			a, b := project.Pair(store)
			machines := []*rig.Machine{a, b, project.Machine("c")}
			machines[2].Login(store)
			a.Write("MEMORY.md", firstLines)
			rig.Sync(machines...)
			for _, m := range machines {
				m.Must("config", "sync.merge", merge)
				m.Mount()
			}
			lines := addLinesEverywhere(t, machines)
			for _, m := range machines {
				m.Unmount()
			}
			rig.Sync(slices.Repeat(machines, 2)...)
			for _, m := range machines {
				wantInSomeVersion(t, m.Files(), "MEMORY", append(wholeLines(firstLines), lines...))
			}
			if t.Failed() {
				logHistories(t, machines)
			}
		})
	}
}

// logHistories shows every revision with its text, since a loss here is too rare to be made again at will.
func logHistories(t *testing.T, machines []*rig.Machine) {
	t.Helper()
	for _, m := range machines {
		t.Log(m.Sh(`ohmem log MEMORY.md --json
			for rev in $(ohmem log MEMORY.md | cut -c1-8); do echo "$rev" $(ohmem show "MEMORY.md@$rev" | sed 's/- writer //; s/ line /./'); done`))
	}
}

// addLinesEverywhere has eight scribes on each machine write at once, and returns their lines.
func addLinesEverywhere(t *testing.T, machines []*rig.Machine) []string {
	each, scribes := rig.Setting(t, "OHMEM_LINES", 2), 8*len(machines)
	lines, errs := make([]string, scribes*each), make([]error, scribes)
	var all sync.WaitGroup
	for i := range scribes {
		s := scribe{startAgent(t, machines[i/8]), []verb{appendTo, inPlace, renameOver}[i%3], rand.New(rand.NewPCG(uint64(i), 0))}
		all.Go(func() {
			for n := range each {
				time.Sleep(time.Duration(s.random.IntN(1000)) * time.Millisecond)
				lines[i*each+n] = fmt.Sprintf("- writer %d line %d\n", i, n)
				errs[i] = errors.Join(errs[i], s.add(lines[i*each+n]))
			}
		})
	}
	all.Wait()
	rig.Check(t, errors.Join(errs...))
	return lines
}
