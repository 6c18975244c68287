//go:build linux

package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// In these tests one program has a note open, for longer than anyone waits, while another uses it.

const longList = list + "- second\n- third\n"

// An overlap returns the lines that were saved. Of the two agents, slow has read the note.
type overlap func(slow, quick *agent, note string) (saved []string)

const bySlow, byQuick = "- from the slow one\n", "- written meanwhile\n"

func addWith(way verb) func(*agent, string) {
	return func(quick *agent, note string) {
		if way == appendTo {
			quick.do(way, note, byQuick)
		} else {
			quick.do(way, note, quick.read(note)+byQuick)
		}
	}
}

// overlaps has each way to keep a note open against each way to save it.
func overlaps() map[string]overlap {
	all := map[string]overlap{}
	for _, way := range append([]verb{appendTo}, waysToReplace...) {
		for name, slowly := range map[string]struct {
			open          verb
			before, after string
		}{
			"Appending":   {openToAppend, "", bySlow},
			"Emptied":     {openToRewrite, "", longList + bySlow},
			"HalfWritten": {openToRewrite, list, longList[len(list):] + bySlow},
		} {
			all[name+string(way)] = func(slow, quick *agent, note string) []string {
				slow.do(slowly.open, note, "")
				slow.do(writeOpen, note, slowly.before)
				addWith(way)(quick, note)
				slow.do(writeOpen, note, slowly.after)
				slow.do(closeOpen, note, "")
				return []string{bySlow, byQuick}
			}
		}
	}
	for name, destroy := range map[string]string{
		"Removed": `mv "$1~" "$1.old"; rm "$1.old"`, "Replaced": `touch new; mv new "$1~"`, "Overwritten": `echo >"$1~"`,
	} {
		all["AppendingToABackupThatIs"+name] = func(slow, quick *agent, note string) []string {
			slow.do(openToAppend, note, "")
			text := quick.read(note)
			quick.machine.Sh(`cd "$M"; mv "$1" "$1~"`, note)
			slow.do(writeOpen, note, bySlow)
			slow.do(closeOpen, note, "")
			quick.do(inPlace, note, text+byQuick)
			quick.machine.Sh(`cd "$M"; `+destroy, note)
			return []string{bySlow, byQuick}
		}
	}
	all["AppendingWhileAsideUntilItIsMovedBack"] = func(slow, quick *agent, note string) []string {
		slow.do(openToAppend, note, "")
		quick.machine.Sh(`cd "$M"; mv "$1" "$1~"`, note)
		slow.do(writeOpen, note, bySlow)
		slow.do(closeOpen, note, "")
		quick.machine.Sh(`cd "$M"; mv "$1~" "$1.old"; mv "$1.old" "$1"; touch "$1.old"; rm "$1.old"`, note)
		return []string{bySlow}
	}
	all["ReadingAsItIsEmptied"] = func(slow, quick *agent, note string) []string {
		slow.do(openToRead, note, "")
		quick.do(openToRewrite, note, "")
		text := slow.do(readOpen, note, "")
		slow.do(closeOpen, note, "")
		quick.do(writeOpen, note, longList+byQuick)
		quick.do(closeOpen, note, "")
		slow.do(inPlace, note, text+bySlow)
		return []string{bySlow, byQuick}
	}
	all["AppendingSinceBeforeItWasEmptied"] = func(slow, quick *agent, note string) []string {
		slow.do(openToAppend, note, "")
		quick.do(openToRewrite, note, "")
		slow.do(writeOpen, note, bySlow)
		quick.do(writeOpen, note, longList+byQuick)
		quick.do(closeOpen, note, "")
		slow.do(closeOpen, note, "")
		return []string{bySlow, byQuick}
	}
	return all
}

func TestNoLineIsLostOrTornWhenSavesOverlap(t *testing.T) {
	t.Parallel()
	for _, merge := range []string{"manual", "auto"} {
		t.Run(merge, func(t *testing.T) {
			t.Parallel()
			start, saved := notes{}, map[string][]string{}
			for name := range overlaps() {
				start[name+".md"] = longList
			}
			a, b := inSync(t, rig.Folder(t), start)
			a.Must("config", "sync.merge", merge)
			mountQuietly(a)
			slow, quick := startAgent(t, a), startAgent(t, a)
			for name, happen := range overlaps() {
				slow.read(name + ".md")
				saved[name] = append(happen(slow, quick, name+".md"), slices.Collect(strings.Lines(longList))...)
			}
			a.Unmount("--no-push")
			rig.Sync(a, b)
			for _, m := range []*rig.Machine{a, b} {
				files := m.Files()
				for name, lines := range saved {
					wantInSomeVersion(t, files, name, lines)
				}
			}
			for _, way := range waysToReplace {
				wantLines(t, a.Read("Appending"+string(way)+".md"), saved["Appending"+string(way)])
			}
		})
	}
}

// wantInSomeVersion checks that a note and its siblings have all of some lines and no other, and none twice.
func wantInSomeVersion(t *testing.T, files notes, stem string, lines []string) {
	t.Helper()
	found := map[string]string{}
	for name, text := range files {
		if !strings.HasPrefix(name, stem+".") || !strings.HasSuffix(name, ".md") {
			continue
		}
		for line := range strings.Lines(text) {
			if !slices.Contains(lines, line) || found[line] == name && line != "\n" {
				t.Errorf("%s has %q, which nobody wrote, or has it twice", name, line)
			}
			found[line] = name
		}
	}
	for _, line := range lines {
		if found[line] == "" && line != "\n" {
			t.Errorf("%q is in no version of %s", line, stem)
		}
	}
}

// The reader is handed the file that it asked for, which by then is the saver's and has lost its name.
func TestAReaderThatWaitsItsTurnIsJudgedByWhatItThenReads(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Write("list.md", longList)
	m.Must("config", "sync.merge", "auto")
	m.Mount()
	viewer, saver, reader, renamer := startAgent(t, m), startAgent(t, m), startAgent(t, m), startAgent(t, m)
	lines := slices.Collect(strings.Lines(longList))
	for round := range 3 {
		line := func(who string) string {
			lines = append(lines, fmt.Sprintf("- %s in round %d\n", who, round))
			return lines[len(lines)-1]
		}
		old, done := saver.read("list.md"), make(chan error, 2)
		renamers := renamer.read("list.md") // a merge may have come between the two
		viewer.do(openToRead, "list.md", "")
		bySaver, byReader := line("saver"), line("reader")
		go func() { _, err := saver.try(inPlace, "list.md", old+bySaver); done <- err }()
		go func() {
			text, err := reader.try(read, "list.md", "")
			if err == nil {
				_, err = reader.try(inPlace, "list.md", text+byReader)
			}
			done <- err
		}()
		m.Status() // lets them join the queue
		renamer.do(renameOver, "list.md", renamers+line("renamer"))
		viewer.do(closeOpen, "list.md", "")
		rig.Check(t, <-done)
		rig.Check(t, <-done)
	}
	m.Unmount()
	wantInSomeVersion(t, m.Files(), "list", lines)
}

func TestWhatAProgramWritesToANoteThatAnotherHasRemovedBringsItBack(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.WriteAll(notes{"log.md": list, "own.md": list, "rotated.md": list})
	m.Mount()
	logger := startAgent(t, m)
	for note, goes := range map[string]func(){
		"log.md":     func() { m.Remove("log.md") },
		"own.md":     func() { logger.do(remove, "own.md", "") },
		"rotated.md": func() { m.Sh(`mv "$M/rotated.md" "$M/rotated.old"`) },
	} {
		logger.do(openToAppend, note, "")
		goes()
		rig.Until(t, note+" counts as deleted", func() bool { return m.Log(note)[0].Deleted })
		logger.do(writeOpen, note, bySlow)
		logger.do(closeOpen, note, "")
	}
	m.Unmount()
	m.Want(notes{"log.md": bySlow, "rotated.old": list + bySlow})
}

func TestAJobThatAnotherWriterOvertakesIsRecordedThoughItNeverCloses(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Mount()
	job := startAgent(t, m)
	job.do(openToRewrite, "job.md", "")
	job.do(writeOpen, "job.md", list)
	m.Sh(`printf %s "$1" >>"$M/job.md"`, byQuick)
	job.do(writeOpen, "job.md", bySlow)
	m.Await(notes{"job.md": list + byQuick, "job.conflict.md": list + bySlow})
}

func TestASaveThatTheNextReplacesAtOnceOutlivesACrash(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Write("list.md", list)
	m.Mount()
	m.Sh(`cd "$M"; echo one >1; echo two >2; mv 1 list.md; mv 2 list.md; kill -9 "$1"`, fmt.Sprint(m.Daemon()))
	rig.Until(t, "the guard has removed the mount", func() bool { return !m.Mounted() })
	wantPlainHistory(t, m, "list.md", 3)
}

func TestStatusNamesANoteThatCannotSyncBecauseItIsOpen(t *testing.T) {
	mountedOrNot(t, notes{"log.md": list, "idle.md": list, "job.md": list}, func(t *testing.T, a, b *rig.Machine) {
		logger := a.Shell(t)
		logger.Run(t, `exec 3>>"$M/log.md" 4>>"$M/idle.md" 5>"$M/job.md"; printf begun >&5`)
		b.Write("log.md", list+"- from b\n")
		rig.Sync(b, a)
		who := "a program"
		if a.Mounted() {
			who = fmt.Sprintf("sh (process %d)", logger.PID())
		}
		for _, held := range a.AwaitStatus(func(s rig.Status) bool { return len(s.Held) == 2 }).Held {
			if held.Path == "idle.md" || held.Reason != "open" || !strings.Contains(held.Detail, who) {
				t.Errorf("want %s named for log.md and job.md, got %+v", who, held)
			}
		}
		wantMentions(t, a.Exits(0, "sync").Stderr, "log.md", "job.md", who)
		logger.End()
		a.AwaitStatus(func(s rig.Status) bool { return len(s.Held) == 0 })
		rig.Sync(a, b)
		wantOnBoth(t, a, b, notes{"log.md": list + "- from b\n", "idle.md": list, "job.md": "begun"})
	})
}
