package worktree

import (
	"os"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
	"ohmem/sync/internal/tracked"
)

// This file tells the changes that nobody made to a note as such: those that git made, and the removal of
// the folder that it was in. It goes by what was happening at the time, and not by any program's name.

// Git is what a tree needs of *tracked.Notes.
type Git interface {
	Busy() bool
	TracksAny() bool
	Knows(path string) bool
	Wrote(path string, was, now tracked.State) bool
	Removed(path string, since int64) bool
}

// Surroundings are what goes on around the directory. Each may be nil.
type Surroundings struct {
	Git     Git
	Cleaned func() bool        // the files that git ignores have just been removed
	HasOpen func(pid int) bool // a process has the directory itself open
}

func (s Surroundings) cleaned() bool { return s.Cleaned != nil && s.Cleaned() }

func (s Surroundings) gitIsBusy() bool { return s.Git != nil && s.Git.Busy() }

// circumstances are what was going on as a file was removed or created through the mount. By the time that
// is captured, the traces may have gone.
type circumstances struct {
	git     bool // it was changing the checkout. It removes a file before it writes one.
	cleaned bool
	walking bool // the remover had the directory open, as a program that removes a whole tree does
}

// witness takes note of the circumstances of an operation.
func (t *Tree) witness(op settle.Op) {
	around := t.parts.Surroundings
	switch {
	case op.Kind == settle.Unlink:
		if rec, _ := t.ledger.BaselineAt(op.Path); rec != nil {
			t.witnessed[op.Path] = circumstances{around.gitIsBusy(), around.cleaned(), around.HasOpen != nil && around.HasOpen(op.By.PID)}
		}
	case op.Kind == settle.Open && op.Flags&os.O_CREATE != 0 && note.IsNote(op.Path):
		if rec := t.ledger.Record(op.Path); rec.Published() && !rec.File().Exists() && around.gitIsBusy() {
			t.witnessed[op.Path] = circumstances{git: true}
		}
	}
}

// takeCircumstances returns what was witnessed of a file since it was last captured, or nil.
func (t *Tree) takeCircumstances(path string) *circumstances {
	defer delete(t.witnessed, path)
	if c, seen := t.witnessed[path]; seen {
		return &c
	}
	return nil
}

// byGit reports whether git had a hand in a change. If the mount did not see it, the repository tells.
func (t *Tree) byGit(rec *ledger.Record, found sighting, c change) bool {
	git, was, now := t.parts.Git, rec.File(), tracked.State{Text: found.text, Modified: found.Stat.Mtime}
	switch {
	case c.witnessed != nil:
		return c.witnessed.git
	case git == nil || !c.Unseen || !rec.Published() || was.Rev.IsZero():
		return false
	case !found.Exists():
		return git.Busy() || git.Removed(was.Path, was.Stat.Ctime)
	case !was.Exists():
		return git.Busy() || git.Wrote(found.Path, tracked.State{Modified: rec.Own().Time.UnixNano()}, now)
	case found.extends(was) || t.editedInPlace(was, found):
		return false
	}
	text, _ := rec.Body(was.Body)
	return git.Busy() || git.Wrote(found.Path, tracked.State{Text: text, Modified: was.Stat.Mtime}, now)
}

func (t *Tree) editedInPlace(was history.Baseline, found sighting) bool {
	born := t.dir.Born(found.Path)
	return found.Stat.Inode == was.Stat.Inode && born != 0 && born < was.Stat.Ctime
}

// mannerOfLoss says how a note came to be deleted or emptied, once that is recorded.
func (t *Tree) mannerOfLoss(rec *ledger.Record, c change) hold.Manner {
	switch {
	case history.HeldForGit(&rec.Note):
		return hold.ByGit
	case rec.File().Exists():
		return hold.Singly
	case t.wentInACleanUp(c.witnessed), t.wasLastUntracked(c.Path):
		return hold.WithFolder
	case c.witnessed != nil && c.witnessed.walking:
		return hold.InWalk
	}
	return hold.Singly
}

// wentInACleanUp reports whether the files that git ignores were being removed as a file went, or are now.
func (t *Tree) wentInACleanUp(witnessed *circumstances) bool {
	return witnessed != nil && witnessed.cleaned || t.parts.cleaned()
}

// wasLastUntracked reports whether a note that has gone was the last that git does not know, beside some
// that it tracks. That is how `git clean` leaves a folder that it cannot remove. A note that is not published
// yet may have been written since, and does not count.
func (t *Tree) wasLastUntracked(path string) bool {
	git := t.parts.Git
	if git == nil || t.ledger.Total().Files == 0 || !git.TracksAny() || git.Knows(path) {
		return false
	}
	for rec := range t.ledger.Records().All() {
		if file := rec.File(); file.Exists() && file.Path != path && rec.Published() && !git.Knows(file.Path) {
			return false
		}
	}
	return true
}
