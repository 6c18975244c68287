//go:build linux

package integration

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const list = "# List\n\n- first\n"

// A change adds a line to a note on a, from somewhere else.
type change func(a, b *rig.Machine, note, line string)

func fromAnotherMachine(a, b *rig.Machine, note, line string) {
	rig.Sync(a, b)
	b.Write(note, b.Read(note)+line)
	rig.Sync(b, a)
}

func fromAnotherProcess(a, _ *rig.Machine, note, line string) {
	a.Sh(`printf %s "$2" >>"$M/$1"`, note, line)
}

// eachWayToSave runs a scenario once for each source of changes, with one note for each way to save.
// The scenario's first half ends with a change, and returns its second.
func eachWayToSave(t *testing.T, merge string, scenario func(writer *agent, way verb, note string) (after func() notes)) {
	t.Parallel()
	for name, arrive := range map[string]change{"FromAnotherMachine": fromAnotherMachine, "FromAnotherProcess": fromAnotherProcess} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start := notes{}
			for _, way := range waysToReplace {
				start[string(way)+".md"] = list
			}
			a, b := inSync(t, rig.Folder(t), start)
			a.Must("config", "sync.merge", merge)
			mountQuietly(a, b)
			writer, want := startAgent(t, a), notes{}
			for _, way := range waysToReplace {
				note := string(way) + ".md"
				after := scenario(writer, way, note)
				arrive(a, b, note, "- incoming\n")
				for name, text := range after() {
					want[name] = text
				}
			}
			rig.Sync(a, b)
			a.Want(want)
			for _, text := range want {
				if !b.Files().Mention(text) {
					t.Errorf("b lacks %q", text)
				}
			}
		})
	}
}

func siblingOf(note string) string { return strings.TrimSuffix(note, ".md") + ".conflict.md" }

func TestASaveFromAnOldReadKeepsBothVersions(t *testing.T) {
	eachWayToSave(t, "manual", func(writer *agent, way verb, note string) func() notes {
		old := writer.read(note)
		return func() notes {
			writer.do(way, note, old+"- mine\n")
			return notes{note: list + "- mine\n", siblingOf(note): list + "- incoming\n"}
		}
	})
}

func TestASaveFromAnOldReadIsMergedWhenMergingIsAutomatic(t *testing.T) {
	eachWayToSave(t, "auto", func(writer *agent, way verb, note string) func() notes {
		old := writer.read(note)
		return func() notes {
			writer.do(way, note, old+"- mine\n")
			return notes{note: list + "- incoming\n- mine\n"}
		}
	})
}

func TestASecondSaveFromTheSameBufferDoesNotUndoAMerge(t *testing.T) {
	eachWayToSave(t, "auto", func(writer *agent, way verb, note string) func() notes {
		old := writer.read(note)
		return func() notes {
			writer.do(way, note, old+"- mine\n")
			writer.machine.Status()
			writer.do(way, note, old+"- mine\n- more\n")
			return notes{note: list + "- incoming\n- mine\n- more\n"}
		}
	})
}

func TestASaveFromAnOldReadDropsNothingThoughItOutlastsTheGrace(t *testing.T) {
	t.Parallel()
	for merge, want := range map[string]notes{
		"manual": {"list.md": list + "- mine\n", "list.conflict.md": list + "- incoming\n"},
		"auto":   {"list.md": list + "- incoming\n- mine\n"},
	} {
		for _, way := range []verb{inPlace, renameOver} {
			t.Run(merge+"/"+string(way), func(t *testing.T) {
				t.Parallel()
				a, b := inSync(t, rig.Folder(t), notes{"list.md": list})
				a.Must("config", "sync.merge", merge)
				mountQuietly(a)
				writer := startAgent(t, a)
				old := writer.read("list.md")
				fromAnotherMachine(a, b, "list.md", "- incoming\n")
				writer.do(remove, "list.md", "")
				rig.Sync(a, b)
				b.Want(notes{})
				writer.do(way, "list.md", old+"- mine\n")
				rig.Sync(a, b)
				a.Want(want)
				if !b.Files().Mention("- incoming\n") || !b.Files().Mention("- mine\n") {
					t.Errorf("b has %q", b.Files())
				}
			})
		}
	}
}

func TestSavingANoteWholeIsSeeingIt(t *testing.T) {
	eachWayToSave(t, "manual", func(writer *agent, way verb, note string) func() notes {
		writer.do(way, note, "generated\n")
		return func() notes {
			writer.do(way, note, "generated again\n")
			return notes{note: "generated again\n", siblingOf(note): "generated\n- incoming\n"}
		}
	})
}

func TestReadingAgainOrSavingTwiceOrRevertingIsNoConflict(t *testing.T) {
	eachWayToSave(t, "manual", func(writer *agent, way verb, note string) func() notes {
		old := writer.read(note)
		return func() notes {
			fresh := writer.read(note)
			for _, text := range []string{fresh + "- mine\n", fresh + "- mine, reworded\n", old} {
				writer.do(way, note, text)
			}
			return notes{note: list}
		}
	})
}

func TestAnOldReaderThatAppendsOrAlreadyHasTheChangeIsNoConflict(t *testing.T) {
	eachWayToSave(t, "manual", func(writer *agent, way verb, note string) func() notes {
		old := writer.read(note)
		return func() notes {
			writer.do(appendTo, note, "- appended\n")
			text := old + "- incoming\n- appended\n- mine\n"
			writer.do(way, note, text)
			return notes{note: text}
		}
	})
}

func TestAStaleSaveGetsItsSiblingWithNoStoreAndNoCommand(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Mount()
	m.Write("list.md", list)
	first, second := startAgent(t, m), startAgent(t, m)
	old := first.read("list.md")
	second.do(addLine, "list.md", "- second\n")
	first.do(inPlace, "list.md", old+"- mine\n")
	m.Await(notes{"list.md": list + "- mine\n", "list.conflict.md": list + "- second\n"})
}

func TestGitCheckoutAndStashRaiseNoConflict(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"list.md": list, "other.md": "other\n"})
	mountQuietly(a)
	a.Sh(`git add -f .oharness/memory; git commit -m notes
		git checkout -b topic; echo '- topic' >>"$M/list.md"; git commit -am topic
		git checkout main; git checkout topic; git checkout main`)
	fromAnotherMachine(a, b, "list.md", "- incoming\n")
	a.Sh(`git stash; git checkout topic; git checkout main; git stash pop; git commit -am incoming
		git checkout topic; echo more >>"$M/other.md"; git commit -am more; git rebase -X ours main; git checkout main; git merge topic
		echo scribble >"$M/list.md"; git checkout -- .oharness/memory; git reset --hard HEAD~`)
	rig.Sync(a, b)
	wantOnBoth(t, a, b, notes{"list.md": list + "- incoming\n", "other.md": "other\n"})
	for _, rev := range a.Log() {
		if rev.Deleted || rev.Size == 0 {
			t.Fatalf("git only ever replaced the notes:\n%s", a.Must("log"))
		}
	}
}

func TestANewProcessWithAnOldReadersIdIsNotStale(t *testing.T) {
	m := rig.NewProject(t).Machine("a")
	m.Write("list.md", list)
	rig.NeedFUSE(t)
	r := inNamespaces(t, m, `ohmem mount >/dev/null
		as500() { echo 499 >/proc/sys/kernel/ns_last_pid; sh -c "$1"' && [ $$ = 500 ]'; }
		until as500 'read line <"$M/list.md"'; do :; done
		echo changed >"$M/list.md"; ohmem status >/dev/null
		as500 'echo replaced >"$M/list.md"'
		ohmem unmount`)
	if r.Code != 0 {
		t.Fatal(r)
	}
	m.Want(notes{"list.md": "replaced\n"})
	wantPlainHistory(t, m, "list.md", 3)
}
