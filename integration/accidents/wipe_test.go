//go:build linux

package accidents

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// wipeMounted mounts, and keeps the mount from pushing until the wipe is over. Otherwise a busy machine
// could make it a slow wipe, whose start may be published. What a push in the middle of a wipe sends is
// tested in the core, on a fake clock.
func wipeMounted(m *rig.Machine, wipe string) {
	m.Must("config", "sync.auto_push", "false")
	m.Mount()
	m.Sh(wipe)
	m.Must("status") // which waits until the wipe is recorded
	m.Must("config", "sync.auto_push", "true")
}

func TestAWipeThroughTheMountIsHeldAndUndone(t *testing.T) {
	t.Parallel()
	for name, wipe := range map[string]string{
		"RemovingTheFiles":   `rm -rf "$M"/*`,
		"RemovingTheProject": `rm -rf .oharness || true`,
		"GitClean":           `git clean -fdxq || true`,
		"GitStash":           `git stash -aq || true`,
		"Truncating":         `find "$M" -name '*.md' -exec truncate -s 0 {} +`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start := numbered(12)
			a, b := inSync(t, rig.Folder(t), start)
			wipeMounted(a, wipe)
			a.Write("after.md", "the others keep syncing\n")
			r := a.Exits(exitDecision, "sync")
			rig.Sync(b)
			after := with(start, notes{"after.md": "the others keep syncing\n"})
			b.Want(after)
			for name := range start {
				wantMentions(t, r.Stderr, "held: "+name)
			}

			a.Must("restore", "--deleted")
			a.Want(after)
			a.Must("sync")
			rig.Sync(b)
			b.Want(after)
		})
	}
}

func TestAHeldWipeOutlastsUnmountingAndGoesOutWhenConfirmed(t *testing.T) {
	t.Parallel()
	start := numbered(12)
	a, b := inSync(t, rig.Folder(t), start)
	wipeMounted(a, `rm -r "$M"/*`)
	wantMentions(t, a.Unmount().Stderr, "held: ", "--confirm-deletes", "restore --deleted")
	a.Exits(exitDecision, "sync")
	rig.Sync(b)
	b.Want(start)

	a.Must("sync", "--confirm-deletes")
	rig.Sync(b)
	b.Want(notes{})
	if got := backups(b); got != len(start) {
		t.Errorf("b has %d backups of %d notes", got, len(start))
	}
	b.Must("restore", "--deleted")
	rig.Sync(b, a)
	a.Want(start)
}

func TestASlowWipeIsStoppedAndWhollyUndone(t *testing.T) {
	t.Parallel()
	start := numbered(20)
	a, b := inSync(t, rig.Folder(t), start)
	for round := range 5 {
		a.Remove(start.Names()[3*round : 3*round+3]...)
		a.Exits(map[bool]int{true: exitDecision}[round >= 3], "sync")
	}
	rig.Sync(b)
	if got := len(start) - len(b.Files()); got != 9 {
		t.Errorf("%d deletions reached b, want 9", got)
	}
	a.Must("restore", "--deleted")
	a.Want(start)
	rig.Sync(a, b)
	b.Want(start)
}

func TestMovingEveryNoteIsNoWipe(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"Plain", "Mounted"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			start, moved := numbered(15), notes{}
			for name, text := range start {
				moved["archive/"+name] = text
			}
			a, b := inSync(t, rig.Folder(t), start)
			if mode == "Mounted" {
				a.Mount()
			}
			a.Sh(`cd "$M"; mkdir archive; mv *.md folder archive`)
			a.Must("sync")
			rig.Sync(b)
			b.Want(moved)
		})
	}
}

func TestAWipeOfNotesWhoseMoveIsUnpublishedIsHeld(t *testing.T) {
	t.Parallel()
	start, moved := numbered(12), notes{}
	for name, text := range start {
		moved["archive/"+name] = text
	}
	moved["archive/01.md"] += "since the move\n"
	const remove, empty = `rm -r archive`, `find archive -name '*.md' -exec truncate -s 0 {} +; ohmem status; `
	for name, c := range map[string]struct {
		wipe, then string
		want       notes
	}{
		"Restored":            {remove, `ohmem restore --deleted`, moved},
		"EmptiedFirst":        {empty + remove, `ohmem restore --deleted`, moved},
		"RestoredOneByOne":    {remove, `for note; do ohmem restore "$note"; done`, moved},
		"Confirmed":           {remove, `ohmem sync --confirm-deletes`, notes{}},
		"PutBackByHand":       {`mv archive ../aside`, `mv "$M/../aside" "$M/archive"`, moved},
		"EmptiedAndConfirmed": {empty + remove, `ohmem sync --confirm-deletes`, notes{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := inSync(t, rig.Folder(t), start)
			a.Sh(`cd "$M"; mkdir old; mv *.md folder old; ohmem status; mv old archive; ohmem status
				echo 'since the move' >>archive/01.md; ohmem status; ` + c.wipe)
			if r := a.Exits(exitDecision, "sync"); strings.Count(r.Stderr, "held: archive/") != len(start) {
				t.Fatalf("want every note held, got %v", r)
			}
			rig.Sync(b)
			b.Want(start)

			a.Sh(c.then, moved.Names()...)
			rig.Sync(a, b)
			a.Want(c.want)
			b.Want(c.want)
			if len(c.want) == 0 {
				b.Must("restore", "--deleted")
				b.Want(start)
			}
		})
	}
}

func TestNotesThatWereEmptiedAndThenMovedGetTheirTextBack(t *testing.T) {
	t.Parallel()
	start := numbered(12)
	a, b := inSync(t, rig.Folder(t), start)
	a.Sh(`cd "$M"; truncate -s 0 *.md folder/*.md; ohmem status; mkdir old; mv *.md folder old; ohmem status; rm -r old`)
	a.Exits(exitDecision, "sync")
	a.Must("restore", "--deleted")
	rig.Sync(a, b)
	for name, text := range start {
		if got := b.Files()[name]; got != text {
			t.Errorf("b has %s as %q, want %q", name, got, text)
		}
	}
}

func TestAWipeHoldsTheSiblingThatIsAllThatIsLeftOfANote(t *testing.T) {
	t.Parallel()
	start := numbered(12)
	a, b := inSync(t, rig.Folder(t), start)
	publish(b, "01.md", "edited on b\n")
	a.Sh(`mv "$M/01.md" "$M/moved.md"`)
	a.Exits(exitConflicts, "sync")
	b.Exits(exitConflicts, "sync")
	onA, onB := a.Files(), b.Files()
	a.Sh(`rm -r "$M"/*`)
	wantMentions(t, a.Exits(exitDecision, "sync").Stderr, "held: 01.md")
	a.Must("restore", "--deleted")
	a.Exits(exitConflicts, "sync")
	b.Exits(exitConflicts, "sync")
	a.Want(onA)
	b.Want(onB)
	wantMentions(t, onA["01.conflict.md"], "edited on b")
}
