//go:build linux

package accidents

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const markers = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main\n"

var token = gitHubToken("held")

func TestSuspectTextIsHeldUntilItIsFixedOrAllowed(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	suspect := notes{"conflict_markers": markers, "credential": "use " + token + "\n", "nul_bytes": "half a save\x00\x00\x00\x00"}
	start, changed, held := notes{}, notes{}, map[string]string{}
	for reason, text := range suspect {
		for _, fate := range []string{"allowed/", "undone/"} {
			name := fate + reason + ".md"
			start[name], changed[name], held[name] = "fine\n", text, reason
		}
	}
	innocent := notes{"heading.md": "Title\n=======\n", "fenced.md": "```\n" + markers + "```\n", "about.md": "tokens start with ghp_\n"}
	a, b := inSync(t, store, start)
	a.Mount()
	a.WriteAll(with(changed, innocent))
	if said := a.Exits(exitDecision, "sync"); strings.Contains(said.String(), token) || store.Objects(t).Mention(token) {
		t.Errorf("the token was printed or sent: %v", said)
	}
	wantHeld(t, a, held)
	a.Unmount()
	wantHeld(t, a, held)
	rig.Sync(b)
	b.Want(with(start, innocent))

	want, allow := with(start, innocent), []string{"sync"}
	for reason, text := range suspect {
		a.Must("restore", "undone/"+reason+".md")
		want["allowed/"+reason+".md"], allow = text, append(allow, "--allow", "allowed/"+reason+".md")
	}
	a.Must(allow...)
	rig.Sync(b)
	b.Want(want)

	b.Sh(`cd "$M"/allowed; for note in *; do echo more >>$note; done`)
	wantMentions(t, b.Must("sync"), "pushed allowed/credential.md")
}

func TestAHeldNoteIsNotMergedAndKeepsWhatArrivesBesideIt(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	a, b := inSync(t, store, notes{"plan.md": "one\ntwo\nthree\n"})
	a.Must("config", "sync.merge", "auto")
	a.Write("plan.md", "one\ntwo\nthree\n"+token+"\n")
	publish(b, "plan.md", "ONE\ntwo\nthree\n")
	a.Exits(exitDecision, "sync")
	a.Want(notes{"plan.md": "one\ntwo\nthree\n" + token + "\n", "plan.conflict.md": "ONE\ntwo\nthree\n"})

	a.Write("plan.md", "one\ntwo\nthree\nfour\n")
	a.Must("sync")
	a.Want(notes{"plan.md": "ONE\ntwo\nthree\nfour\n"})
	if store.Objects(t).Mention(token) {
		t.Error("the token was sent")
	}
}

func TestANameThatCannotBeWrittenWaitsForTheWayToBeCleared(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": "plan\n"})
	b.WriteAll(notes{"folder.md/kept.txt": "kept\n", "file": "kept\n"})
	b.Mount()
	a.WriteAll(notes{"folder.md": "a\n", "file/in.md": "b\n", "fine.md": "c\n"})
	rig.Sync(a)
	b.Exits(exitDecision, "sync")
	wantHeld(t, b, map[string]string{"folder.md": "unwritable", "file/in.md": "unwritable"})
	b.Want(notes{"plan.md": "plan\n", "fine.md": "c\n", "folder.md/kept.txt": "kept\n", "file": "kept\n"})

	b.Remove("folder.md", "file")
	b.Await(a.Files())
	wantHeld(t, b, nil)
}

func TestTwoSpellingsOfOneNameAreHeldUntilOneIsRenamed(t *testing.T) {
	t.Parallel()
	const composed, decomposed = "caf\u00e9.md", "cafe\u0301.md"
	a, b := inSync(t, rig.Folder(t), notes{composed: "first\n"})
	a.Write(decomposed, "second\n")
	a.Exits(exitDecision, "sync")
	wantHeld(t, a, map[string]string{decomposed: "same_name"})
	a.Sh(`cd "$M"; mv "$1" other.md`, decomposed)
	rig.Sync(a, b)
	b.Want(notes{composed: "first\n", "other.md": "second\n"})
}

func TestNoRealNoteIsHeld(t *testing.T) {
	t.Parallel()
	a, real := rig.NewProject(t).Machine("a"), rig.RealNotes(t)
	a.Must("import", real.Dir(t))
	if s := a.Status(); len(s.Held) > 0 || s.Pending != len(real) {
		t.Errorf("of %d notes %d are pending, and these held: %v", len(real), s.Pending, s.Held)
	}
}
