package seen

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// The processes, by number. 2 is tmux. 10 and 30 are shells in it, and 11 to 19 and 31 to 39 their children.
// 20 and 40 are children of 10 that may be agents, and theirs each lead a Unix session. 51 and 52 are
// children of 11, and 53 of 12. Those from 100 on are children of 29.
func lookup(pid int) (Info, bool) {
	switch {
	case pid == 2:
		return Info{Parent: 1, Leader: 2}, true
	case pid == 10, pid == 30:
		return Info{Parent: 2, Leader: pid}, true
	case pid == 20, pid == 40:
		return Info{Parent: 10, Leader: 10}, true
	case pid >= 100:
		return Info{Parent: 29, Leader: 29}, true
	case pid > 50:
		return Info{Parent: 11 + (pid-51)/2, Leader: 10}, pid < 54
	case pid/10%2 == 0:
		return Info{Parent: pid / 10 * 10, Leader: pid}, true
	}
	return Info{Parent: pid / 10 * 10, Leader: pid / 10 * 10}, true
}

// A vault has one note that matters. A text is spelled with a letter for each line.
type vault struct {
	*Readers
	now   time.Time
	notes int
	texts []string // of the revisions, the present last
}

func idOf(revision int) note.ID { return note.ID{byte(revision + 1)} }

func body(text string) []byte { return []byte(strings.Join(strings.Split(text, ""), "\n")) }

func (v *vault) present() note.ID { return idOf(len(v.texts) - 1) }

func (v *vault) lines(id note.ID) (lines.Text, bool) { return lines.Of(body(v.texts[id[0]-1])), true }

func (v *vault) read(by settle.Process, name note.Name) {
	v.Opened(Read{By: by, Name: name, Rev: v.present(), Notes: v.notes, At: v.now})
}

func (v *vault) save(by settle.Process, text string, whole bool) {
	before := v.present()
	if text != v.texts[len(v.texts)-1] {
		v.texts = append(v.texts, text)
	}
	c := Capture{Name: "a.md", Before: before, After: v.present(), Parent: before, Whole: whole && v.present() != before, Began: v.now}
	v.Saved(settle.Save{By: by, Replaces: whole}, c)
}

// play runs steps of the form "PID VERB ARGUMENT", in a vault whose note begins as "a".
func play(script string) *vault {
	v := &vault{Readers: New(lookup), now: time.Unix(1e9, 0), notes: 20, texts: []string{"a"}}
	for step := range strings.SplitSeq(script, ";") {
		words := append(strings.Fields(step), "", "", "")
		pid, _ := strconv.Atoi(words[0])
		n, _ := strconv.Atoi(words[2])
		switch by, text := (settle.Process{PID: pid}), v.texts[len(v.texts)-1]; words[1] {
		case "": // a pause
			v.now = v.now.Add(Glance)
		case "notes":
			v.notes = n
		case "is-agent":
			v.Introduce(by, words[2])
		case "is-shown":
			v.Shown(by, "a.md", v.present())
		case "reads", "filters":
			v.read(by, "a.md")
			for i := 1; i < n; i++ {
				v.read(by, note.Name(strconv.Itoa(i)))
			}
			if words[1] == "filters" {
				v.save(by, text+words[2], true)
			}
		case "finds":
			for i := range n {
				v.read(settle.Process{PID: 100 + i}, note.Name(string(rune('a'+i))+".md"))
			}
		case "appends":
			v.save(by, text+words[2], false)
		case "saves":
			v.save(by, words[2], true)
		}
	}
	return v
}

func TestWhatASaveIsMadeFrom(t *testing.T) {
	const (
		shell   = "11 reads; pause; 0 appends b; " // b comes from another machine
		agent   = "20 is-agent s; 21 reads; pause; 0 appends b; "
		unknown = "?"
	)
	for name, test := range map[string]struct {
		script       string
		by           int
		saved, basis string
	}{
		"nothing is known":                            {"0 appends b", 11, "ax", unknown},
		"the process read it":                         {shell, 11, "ax", "a"},
		"its shell's other child did":                 {shell, 12, "ax", "a"},
		"another shell in tmux did":                   {shell, 31, "ax", unknown},
		"it has been read again":                      {shell + "12 reads; pause", 13, "ax", "ab"},
		"but not by the editor":                       {shell + "12 reads; pause", 11, "ax", "a"},
		"nor in the writer's own loop":                {"51 reads; 0 appends b; 53 reads; pause", 52, "ax", "a"},
		"a child's read is not an editor's":           {shell + "51 reads; pause", 11, "ax", "a"},
		"a shell saved it whole":                      {"10 saves c; 0 appends b", 10, "cx", "c"},
		"and its child has read it since":             {"10 saves c; 0 appends b; 11 reads; pause", 10, "cx", "cb"},
		"eight notes are a read":                      {shell + "12 reads 8; pause", 13, "ax", "ab"},
		"nine are a search":                           {shell + "12 reads 9; pause", 13, "ax", "a"},
		"but not for their reader":                    {shell + "12 reads 9; pause", 12, "ax", "ab"},
		"all of a small vault may be one":             {"0 notes 3;" + shell + "12 reads 3; pause", 13, "ax", "a"},
		"an append shows nothing":                     {shell + "12 appends c; pause", 13, "acx", "a"},
		"nor does a filter":                           {shell + "12 filters c; pause", 13, "acx", "a"},
		"one's own changes are known":                 {"11 reads; 12 appends b; 13 filters c; pause", 14, "x", "abc"},
		"but not to an editor":                        {"11 reads; 12 appends b; pause", 11, "ax", "a"},
		"a reread just before a stale save":           {shell + "11 reads", 11, "ax", "a"},
		"by another process":                          {shell + "12 reads", 12, "ax", "a"},
		"a worker only removes":                       {shell + "11 reads", 11, "a", "ab"},
		"a quick writer keeps the line":               {shell + "11 reads", 11, "abx", "ab"},
		"a first read counts however late":            {"0 appends b; 11 reads", 11, "ax", "ab"},
		"an agent's children are a session":           {agent, 22, "ax", "a"},
		"without the hook they are not":               {"21 reads; 0 appends b", 22, "ax", unknown},
		"the shell above is not part of it":           {agent + "11 reads; pause", 22, "ax", "a"},
		"nor is another agent":                        {agent + "40 is-agent t; 41 reads; pause", 22, "ax", "a"},
		"nor is a command's search, a process a note": {agent + "29 finds 9; pause", 22, "ax", "a"},
		"a filter that changes nothing shows nothing": {agent + "22 filters; pause", 23, "ax", "a"},
		"a command's stale save may only remove too":  {"0 appends c; " + agent + "22 reads", 23, "a", "ac"},
		"the tool is seeing at once":                  {agent + "20 is-shown", 22, "ax", "ab"},
		"an agent hears from its children":            {"20 is-agent; 20 reads; 0 appends b; 21 reads; pause", 20, "ax", "ab"},
		"an agent reads again":                        {agent + "20 reads; pause", 20, "ax", "ab"},
		"or looks for its own ends":                   {agent + "20 reads; pause", 22, "ax", "a"},
		"or searches":                                 {agent + "20 reads 9; pause", 20, "ax", "a"},
		"its edit of a passage is a filter":           {agent + "20 filters c; pause; 20 reads", 20, "acx", "a"},
		"its stale save may only remove":              {"0 appends c; " + agent + "20 reads", 20, "a", "ac"},
		"a resumed session":                           {agent + "40 is-agent s", 41, "ax", "a"},
		"a cleared one":                               {agent + "20 is-agent t", 22, "ax", unknown},
		"what it read before its first hook":          {"20 reads; pause; 20 is-agent s; 0 appends b", 21, "ax", "a"},
		"a process that has gone":                     {shell, 99, "ax", unknown},
	} {
		v, got := play(test.script), unknown
		if basis := v.View(settle.Process{PID: test.by}, "a.md", v.now).Basis(body(test.saved), v.lines); !basis.Rev.IsZero() {
			got = v.texts[basis.Rev[0]-1]
		}
		if got != test.basis {
			t.Errorf("%s: made from %q, want %q", name, got, test.basis)
		}
	}
}

func TestAnAgentsOnlyReadIsNoSightIfItsToolMadeItJustBeforeWriting(t *testing.T) {
	for script, blind := range map[string]bool{
		"20 is-agent; 20 reads":        true,
		"20 is-agent; 20 reads; pause": false,
		"20 reads":                     false,
	} {
		v := play(script)
		view := v.View(settle.Process{PID: 20}, "a.md", v.now)
		if view.Blind(v.present(), body("x"), v.lines) != blind || view.Blind(v.present(), nil, v.lines) {
			t.Errorf("%s: want a save with a line of its own blind: %v, and one that only removes never", script, blind)
		}
	}
}

func TestARevisionIsForeignOnlyBetweenSessionsOfWhichOneIsAnAgents(t *testing.T) {
	for _, test := range []struct {
		author, writer int
		want           bool
	}{{21, 22, false}, {21, 41, true}, {21, 11, true}, {11, 21, true}, {11, 31, false}, {21, 0, false}, {0, 21, false}} {
		v := play("20 is-agent s; 40 is-agent t; " + strconv.Itoa(test.author) + " appends b")
		if got := v.Foreign(v.present(), settle.Process{PID: test.writer}); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestASessionResumesTheSaveThatItBeganByRemovingAnUnseenText(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		op     settle.Op
		want   bool
	}{
		"the same process":      {"11 reads; 0 appends b", settle.Op{Kind: settle.Open, Path: "a.md", By: settle.Process{PID: 11}}, true},
		"another, by a rename":  {"11 reads; 0 appends b", settle.Op{Kind: settle.Rename, To: "a.md", By: settle.Process{PID: 12}}, true},
		"another session":       {"11 reads; 0 appends b", settle.Op{Kind: settle.Open, Path: "a.md", By: settle.Process{PID: 31}}, false},
		"another note":          {"11 reads; 0 appends b", settle.Op{Kind: settle.Open, Path: "b.md", By: settle.Process{PID: 11}}, false},
		"the read was not old":  {"0 appends b; 11 reads", settle.Op{Kind: settle.Open, Path: "a.md", By: settle.Process{PID: 11}}, false},
		"there was no read":     {"0 appends b", settle.Op{Kind: settle.Open, Path: "a.md", By: settle.Process{PID: 11}}, false},
		"it is not a save":      {"11 reads; 0 appends b", settle.Op{Kind: settle.Read, Path: "a.md", By: settle.Process{PID: 11}}, false},
		"its writer is unknown": {"11 reads; 0 appends b", settle.Op{Kind: settle.Open, Path: "a.md"}, false},
	} {
		v := play(test.script)
		removal := Capture{Name: "a.md", Before: v.present(), After: idOf(9), Parent: v.present(), Removes: true, Began: v.now}
		v.Saved(settle.Save{By: settle.Process{PID: 11}}, removal)
		if _, resumes := v.Resumes(test.op); resumes != test.want {
			t.Errorf("%s: resumed is %v", name, resumes)
		}
	}
}

func TestMemoryStaysBoundedAndAnEditorOutlastsSearches(t *testing.T) {
	const notes = 1000
	for name, alive := range map[string]bool{"that have ended": false, "that keep running": true} {
		rs := New(func(pid int) (Info, bool) { return Info{}, alive || pid == 2 })
		editor := settle.Process{PID: 2}
		rs.Opened(Read{By: editor, Name: "0", Rev: idOf(0)})
		for pid := 3; pid < 3*maxSightings/notes; pid++ {
			for i := range notes {
				rs.Opened(Read{By: settle.Process{PID: pid}, Name: note.Name(strconv.Itoa(i)), Rev: idOf(1)})
			}
		}
		kept := 0
		for _, m := range rs.members {
			kept += len(m.notes)
		}
		if kept > maxSightings {
			t.Errorf("after searches %s, %d reads are remembered, over the bound of %d", name, kept, maxSightings)
		}
		if saw := rs.View(editor, "0", time.Now()).Revisions(); len(saw) != 1 || saw[0] != idOf(0) {
			t.Errorf("searches %s made the mount forget what an editor read", name)
		}
	}
}
