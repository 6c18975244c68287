//go:build linux

package accidents

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestImportIntoAMountOverwritesNothingAndReachesOtherMachines(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"clash.md": "mine\n", "same.md": "same\n"})
	a.Mount()
	source := notes{
		"clash.md": "theirs\n", "same.md": "same\n", "deep/er/new.md": "\xff\xfeh\x00i\x00", "huge.md": strings.Repeat("x", 1<<20+1),
		"image.png": "no note", ".obsidian/hidden.md": "hidden\n",
	}.Dir(t)
	first := a.Exits(0, "import", source)
	wantMentions(t, first.String(), "imported 1 note, 1 already here, 1 in conflict", "skipped: huge.md", "conflict: clash.md")
	want := notes{"clash.md": "mine\n", "clash.conflict.md": "theirs\n", "same.md": "same\n", "deep/er/new.md": "\xff\xfeh\x00i\x00"}
	a.Want(want)
	rig.Sync(a, b)
	b.Want(want)

	// Nor does importing again undo what was done since.
	a.Remove("clash.conflict.md", "deep")
	revisions := len(a.Log())
	wantMentions(t, a.Must("import", source), "imported 0 notes")
	a.Want(notes{"clash.md": "mine\n", "same.md": "same\n"})
	if got := len(a.Log()); got != revisions {
		t.Errorf("the second import made %d revisions", got-revisions)
	}
}

func TestImportSkipsANoteWhoseFolderIsAFileHere(t *testing.T) {
	t.Parallel()
	a := alone(t, rig.Folder(t), notes{"plan.md": "plan\n"})
	wantMentions(t, a.Run("import", notes{"plan.md/inner.md": "inner\n"}.Dir(t)).String(), "one of the folders in its path is a file")
	if s := a.Status(); s.Pending+len(s.Held) > 0 {
		t.Errorf("a note that no machine can write was recorded: %+v", s)
	}
}
