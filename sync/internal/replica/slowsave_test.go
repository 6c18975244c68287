package replica

import (
	"os"
	"testing"
	"time"

	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// A user is a process that works on one note through the mount.
type user struct {
	bench
	settle.Process
}

// lookup makes the processes from 100 on children of 3. The others have no relatives.
func lookup(pid int) (seen.Info, bool) { return seen.Info{Parent: 3, Leader: 3}, pid >= 100 }

const usersNote = "00.md"

func (u user) do(op settle.Op, act func()) {
	op.By = u.Process
	u.ok(u.Do(op, func() error { act(); return nil }))
}

func (u user) read() { u.do(settle.Op{Kind: settle.Read, Path: usersNote}, func() {}) }

func (u user) move(from, to string) {
	u.do(settle.Op{Kind: settle.Rename, Path: from, To: to}, func() { u.ok(u.rename(from, to)) })
}

func (u user) replace(text string) {
	u.save("new", text)
	u.move("new", usersNote)
}

func (u user) appendTo(text string) {
	u.do(settle.Op{Kind: settle.Open, Path: usersNote, Handle: 1, Flags: os.O_CREATE | os.O_APPEND}, func() { u.save(usersNote, "") })
	u.do(settle.Op{Kind: settle.Write, Handle: 1}, func() { u.save(usersNote, text) })
	u.do(settle.Op{Kind: settle.Release, Handle: 1}, func() {})
}

// takeAway moves the note to another name, and lets its grace run out.
func (u user) takeAway(to string) {
	u.move(usersNote, to)
	u.outgoingAfter(settle.Grace)
}

func TestASlowSaveBringsBackOnlyTextThatItsSessionRemovedUnseen(t *testing.T) {
	const mine, unseen = "mine\n", "unseen\n"
	for name, c := range map[string]struct {
		save    func(editor, other user)
		sibling string
	}{
		"MovedAside":     {func(e, _ user) { e.takeAway("aside"); e.outgoingAfter(time.Second); e.replace(mine) }, unseen},
		"MovedToANote":   {func(e, _ user) { e.takeAway("aside.md"); e.replace(mine) }, unseen},
		"ByAppending":    {func(e, _ user) { e.takeAway("aside"); e.appendTo(mine) }, unseen},
		"MovedBackFirst": {func(e, _ user) { e.takeAway("aside"); e.move("aside", usersNote); e.replace(mine) }, unseen},
		"MuchLater":      {func(e, _ user) { e.takeAway("aside"); e.outgoingAfter(time.Hour); e.replace(mine) }, unseen},

		"ByAnotherSession":   {func(e, other user) { e.takeAway("aside"); other.replace(mine) }, ""},
		"HavingReadTheNewer": {func(e, _ user) { e.read(); e.outgoingAfter(seen.Glance); e.takeAway("aside"); e.replace(mine) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			b, _ := twentyNotes(t)
			editor, other := user{b, settle.Process{PID: 1}}, user{b, settle.Process{PID: 2}}
			editor.read()
			other.replace(unseen)
			c.save(editor, other)
			b.settle()
			b.wantFile(usersNote, mine)
			b.wantFile("00.conflict.md", c.sibling)
		})
	}
}

// A slowSave is an agent's session, in which a note is gone for a while in the middle of each save.
type slowSave struct {
	agent, command, other user
	gap                   time.Duration
}

func (s slowSave) save(remover, writer user, text string) {
	remover.move(usersNote, "aside")
	remover.outgoingAfter(s.gap)
	writer.replace(text)
}

func (u user) readAndThink() {
	u.read()
	u.outgoingAfter(seen.Glance)
}

func TestASlowSaveIsJudgedLikeAQuickOne(t *testing.T) {
	const old, theirs, mine = "# Plan\n- build\n", "- theirs\n", "- mine\n"
	saves := func(reread func(user), text string) func(slowSave) {
		return func(s slowSave) { reread(s.command); s.save(s.agent, s.agent, text) }
	}
	never := func(user) {}
	for name, c := range map[string]struct {
		play          func(slowSave)
		note, sibling string
	}{
		"Stale":                   {saves(never, old+mine), old + mine, old + theirs},
		"StaleAndUnchanged":       {saves(never, old), old + theirs, ""},
		"StaleDespiteAGlance":     {saves(user.read, old+mine), old + mine, old + theirs},
		"RemovingALineJustRead":   {saves(user.read, old), old, ""},
		"AddingToTheNewer":        {saves(user.read, old+theirs+mine), old + theirs + mine, ""},
		"ReplacingALineItHasRead": {saves(user.readAndThink, old+mine), old + mine, ""},
		"ByAWriterThatKnowsMoreThanTheRemover": {func(s slowSave) {
			s.agent.readAndThink()
			s.save(s.command, s.agent, old+mine)
		}, old + mine, ""},
		"StaleAfterAFilter": {func(s slowSave) {
			user{s.agent.bench, settle.Process{PID: 101}}.read()
			s.save(s.command, user{s.agent.bench, settle.Process{PID: 102}}, old+theirs+mine)
			s.agent.outgoingAfter(seen.Glance)
			s.agent.replace(old + mine + "- more\n")
		}, old + mine + "- more\n", old + theirs + mine},
		"LongAfterAStaleDeletion": {func(s slowSave) {
			s.agent.takeAway("aside")
			s.other.replace("# Anew\n")
			s.agent.readAndThink()
			s.save(s.agent, s.agent, "# Anew\n"+mine)
		}, "# Anew\n" + mine, ""},
	} {
		for _, gap := range []time.Duration{0, settle.Grace, time.Hour} {
			t.Run(name+"/"+gap.String(), func(t *testing.T) {
				b, _ := twentyNotes(t)
				s := slowSave{user{b, settle.Process{PID: 3}}, user{b, settle.Process{PID: 100}}, user{b, settle.Process{PID: 2}}, gap}
				b.Introduce(s.agent.Process, "session")
				s.other.replace(old)
				s.agent.readAndThink()
				s.other.replace(old + theirs)
				c.play(s)
				b.settle()
				b.wantFile(usersNote, c.note)
				b.wantFile("00.conflict.md", c.sibling)
				b.wantDropped()
			})
		}
	}
}

func TestASlowBlindSaveListsWhatItDrops(t *testing.T) {
	for name, c := range map[string]struct {
		writer  int
		aside   string
		dropped []string
	}{
		"ByTheRemover":     {1, "aside", []string{usersNote + ": theirs"}},
		"ByAnotherSession": {2, "aside", nil},
		"AfterAMove":       {1, "aside.md", nil},
	} {
		t.Run(name, func(t *testing.T) {
			here, there := newBench(t, plainDisk), newBench(t, plainDisk)
			there.save(usersNote, "old\ntheirs\n")
			there.publish(here)
			user{here, settle.Process{PID: 1}}.takeAway(c.aside)
			user{here, settle.Process{PID: c.writer}}.replace("old\n")
			here.settle()
			here.wantDropped(c.dropped...)
		})
	}
}

func TestASlowSaveDoesNotBringBackWhatAnotherMachineDeleted(t *testing.T) {
	for name, meanwhile := range map[string]func(here, there bench){
		"AtTheSameTime": func(_, _ bench) {},
		"AfterUsingTheNameAgain": func(here, there bench) {
			here.publish(there)
			there.save(usersNote, "another note\n")
			there.publish(here)
		},
	} {
		t.Run(name, func(t *testing.T) {
			here, there := newBench(t, plainDisk), newBench(t, plainDisk)
			here.save(usersNote, "old\n")
			here.publish(there)
			editor := user{here, settle.Process{PID: 1}}
			editor.read()
			there.save(usersNote, "unseen\n")
			there.publish(here)
			editor.takeAway("aside")
			meanwhile(here, there)
			_, err := there.Delete(Edit{Path: usersNote})
			there.ok(err)
			there.publish(here)
			editor.replace("mine\n")
			here.publish(there)
			there.wantFile(usersNote, "mine\n")
			there.wantFile("00.conflict.md", "")
		})
	}
}

func TestWhatAReplacedFileIsRewrittenWithIsRecordedWhenTheVaultCloses(t *testing.T) {
	for name, flags := range map[string]int{"writing": os.O_WRONLY, "appending": os.O_RDWR | os.O_APPEND} {
		t.Run(name, func(t *testing.T) {
			b, _ := twentyNotes(t)
			slow, other := user{b, settle.Process{PID: 1}}, user{b, settle.Process{PID: 2}}
			slow.do(settle.Op{Kind: settle.Open, Path: usersNote, Handle: 1, Flags: flags}, func() {})
			other.replace("theirs\n")
			slow.do(settle.Op{Kind: settle.Truncate, Handle: 1}, func() {})
			slow.do(settle.Op{Kind: settle.Write, Handle: 1, Data: "mine\n"}, func() {})
			b.ok(b.Close())
			b.wantFile(usersNote, "theirs\n")
			b.wantFile("00.conflict.md", "mine\n")
		})
	}
}
