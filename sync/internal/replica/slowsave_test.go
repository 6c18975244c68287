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

func TestASlowSaveIsJudgedLikeAQuickOne(t *testing.T) {
	const old, theirs, mine = "# Plan\n- build\n", "- theirs\n", "- mine\n"
	never, justNow := func(user) {}, user.read
	earlier := func(u user) { u.read(); u.outgoingAfter(seen.Glance) }
	for name, c := range map[string]struct {
		reread               func(user)
		saved, note, sibling string
	}{
		"Stale":                   {never, old + mine, old + mine, old + theirs},
		"StaleAndUnchanged":       {never, old, old + theirs, ""},
		"StaleDespiteAGlance":     {justNow, old + mine, old + mine, old + theirs},
		"RemovingALineJustRead":   {justNow, old, old, ""},
		"RemovingEveryLine":       {justNow, "# Plan\n", "# Plan\n", ""},
		"AddingToTheNewer":        {justNow, old + theirs + mine, old + theirs + mine, ""},
		"ReplacingALineItHasRead": {earlier, old + mine, old + mine, ""},
	} {
		for _, gap := range []time.Duration{0, settle.Grace, time.Hour} {
			t.Run(name+"/"+gap.String(), func(t *testing.T) {
				b, _ := twentyNotes(t)
				editor, other := user{b, settle.Process{PID: 1}}, user{b, settle.Process{PID: 2}}
				other.replace(old)
				earlier(editor)
				other.replace(old + theirs)
				c.reread(editor)
				editor.move(usersNote, "aside")
				b.outgoingAfter(gap)
				editor.replace(c.saved)
				b.settle()
				b.wantFile(usersNote, c.note)
				b.wantFile("00.conflict.md", c.sibling)
			})
		}
	}
}

func TestASlowSaveDoesNotBringBackWhatAnotherMachineDeleted(t *testing.T) {
	here, there := newBench(t, plainDisk), newBench(t, plainDisk)
	here.save(usersNote, "old\n")
	here.publish(there)
	editor := user{here, settle.Process{PID: 1}}
	editor.read()
	there.save(usersNote, "unseen\n")
	there.publish(here)
	editor.takeAway("aside")
	_, err := there.Delete(Edit{Path: usersNote})
	there.ok(err)
	there.publish(here)
	editor.replace("mine\n")
	here.publish(there)
	there.wantFile(usersNote, "mine\n")
	there.wantFile("00.conflict.md", "")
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
