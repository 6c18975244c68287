//go:build linux

package neighbours

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ohmem/integration/internal/rig"
)

// clutter fills the folder $1 with a note, one of each thing that is none, and what editors leave about.
const clutter = `cd "$1"; mkdir deep .drafts "$HOME/elsewhere"
echo far >"$HOME/elsewhere/far.md"; ln -s "$HOME/elsewhere" shared; ln -s "$HOME/elsewhere/far.md" linked.md
echo plan | tee plan.md deep/chart.png facts.json .drafts/idea.md plan.md~ .plan.md.swp '#plan.md#' plan.md.tmp.12.34 .DS_Store
ln -s ada@laptop.12 .#plan.md; head -c 1048577 /dev/zero | tr '\0' x >huge.md`

type otherFile struct{ Path, Kind string }

func wantOtherFiles(t *testing.T, report string, want []otherFile) {
	t.Helper()
	var got struct {
		OtherFiles []otherFile `json:"other_files"`
	}
	rig.Check(t, json.Unmarshal([]byte(report), &got))
	if diff := cmp.Diff(want, got.OtherFiles); diff != "" {
		t.Errorf("other_files (-want +got):\n%s", diff)
	}
}

// wantInOrder requires a text to have each phrase, after the one before.
func wantInOrder(t *testing.T, text string, phrases ...string) {
	t.Helper()
	rest := text
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", phrase, text)
		}
	}
}

func TestStatusCountsWhatDoesNotSyncButNotTemporaryFiles(t *testing.T) {
	t.Parallel()
	for name, mounted := range map[string]bool{"Mounted": true, "Unmounted": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := rig.NewProject(t).Machine("a")
			a.Login(rig.Folder(t))
			if rig.Sync(a); mounted {
				a.Mount()
			}
			a.Sh(clutter, a.Path(""))
			a.AwaitStatus(func(s rig.Status) bool { return len(s.Held) == 1 })
			wantInOrder(t, a.Must("status"), "held: huge.md", "local: 1 hidden file or folder: .drafts\n",
				"local: 2 files other than Markdown: deep/chart.png, facts.json\n", "local: 2 symlinks: linked.md, shared\n", "stay on this machine")
			wantOtherFiles(t, a.Must("status", "--json"), []otherFile{
				{".drafts", "hidden"}, {"deep/chart.png", "not_markdown"}, {"facts.json", "not_markdown"}, {"linked.md", "symlink"}, {"shared", "symlink"},
			})

			a.Remove(".drafts", "deep", "facts.json", "linked.md", "shared")
			wantOtherFiles(t, a.Must("status", "--json"), []otherFile{})
			if said := a.Must("status"); strings.Contains(said, "local:") {
				t.Error(said)
			}
		})
	}
}

func TestImportSaysWhatItLeavesBehind(t *testing.T) {
	t.Parallel()
	a, source := rig.NewProject(t).Machine("a"), t.TempDir()
	a.Sh(clutter, source)
	wantInOrder(t, a.Exits(0, "import", source).String(), "imported 2 notes", "skipped: huge.md", "left behind: 1 hidden file or folder: .drafts\n",
		"left behind: 2 files other than Markdown: deep/chart.png, facts.json\n", "left behind: 1 symlink: shared\n", "import that folder itself")
	wantOtherFiles(t, a.Must("import", source, "--json"), []otherFile{
		{".drafts", "hidden"}, {"deep/chart.png", "not_markdown"}, {"facts.json", "not_markdown"}, {"shared", "symlink"},
	})
	a.Must("import", source+"/shared")
	a.Must("import", source+"/.drafts")
	a.Want(notes{"plan.md": "plan\n", "linked.md": "far\n", "far.md": "far\n", "idea.md": "plan\n"})
}

func TestImportCallsOnlyWhatIsHereAlreadyHere(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Write("clash.md", "mine\n")
	source := notes{"same.md": "same\n", "clash.md": "theirs\n", "changed.md": "old\n", "deleted.md": "deleted\n", "moved.md": "moved\n"}.Dir(t)
	a.Must("import", source)
	a.Sh(`cd "$M"; echo new >changed.md; rm deleted.md; mv moved.md there.md`)
	wantInOrder(t, a.Exits(0, "import", source).String(), "imported 0 notes, 2 already here",
		"skipped: changed.md: the note had this text", "skipped: deleted.md", "skipped: moved.md", "copy its file into the memory")
	a.Want(notes{"same.md": "same\n", "clash.md": "mine\n", "clash.conflict.md": "theirs\n", "changed.md": "new\n", "there.md": "moved\n"})
}

func TestImportSuppliesATextThatTheStoreHasLost(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	a, b := rig.Pair(t, store)
	plan := notes{"plan.md": "ship\n"}
	a.WriteAll(plan)
	rig.Sync(a)
	a.Sh(`find "${1#file://}" -name '*.md' -delete`, a.Status().Remote)
	b.Exits(exitDecision, "sync")
	wantInOrder(t, b.Must("import", plan.Dir(t)), "imported 1 note, 0 already here")
	b.Want(plan)
}

const screenful = 40 // lines

func wantScreenful(t *testing.T, said string, phrases ...string) {
	t.Helper()
	if wantInOrder(t, said, phrases...); strings.Count(said, "\n") > screenful {
		t.Errorf("this does not fit a screen:\n%s", said)
	}
}

func TestAThousandHeldNotesAreSummedUpWithTheWayOutFirst(t *testing.T) {
	t.Parallel()
	a, all := rig.NewProject(t).Machine("a"), rig.Generate(1026)
	a.Login(rig.Folder(t))
	a.WriteAll(all)
	rig.Sync(a)
	a.Sh(`rm -r "$M"/*/*.md`)
	a.Write("zebra.md", gitConflict)
	summary := []string{"held: 1,026 notes (wipe)\nhint: ohmem restore --deleted", "note-00000.md", "and 1,021 more", "held: zebra.md", "--allow"}
	wantScreenful(t, a.Exits(exitDecision, "sync").Stderr, summary...)
	wantScreenful(t, a.Must("status"), summary...)
	wantInOrder(t, a.Must("index"), "1,026 notes (wipe): ohmem restore --deleted", "zebra.md (conflict markers)")
	if held := a.Status().Held; len(held) != 1027 {
		t.Errorf("the JSON has %d held notes", len(held))
	}
	wantScreenful(t, a.Must("restore", "--deleted"), "restored 1,026 notes")
}

const gitConflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main\n"

// withText returns thirty notes that start alike.
func withText(text string) notes {
	many := rig.Generate(30)
	for name := range many {
		many[name] = text + name + "\n"
	}
	return many
}

func TestManyClashesOfAnImportAreSummedUp(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.WriteAll(withText("mine\n"))
	summary := []string{"conflict: 30 notes\nhint: `ohmem conflicts`", "note-00000.md", "and 25 more"}
	wantScreenful(t, a.Exits(0, "import", withText("theirs\n").Dir(t)).Stderr, summary...)
	wantScreenful(t, a.Must("status"), summary...)
}

func TestANoteThatASummaryLeavesOutDoesNotCountAsShown(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"status", "sync", "doctor"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			a, many := rig.NewProject(t).Machine("a"), withText(gitConflict)
			a.Login(rig.Folder(t))
			a.WriteAll(many)
			a.Exits(exitDecision, "sync")
			a.Must("status", "--json") // which shows every finding
			a.WriteAll(withText(gitConflict + "token: ghp_" + "x7Kq2mZp9Lw4Rt8Vb3Nc6Yd1Hf5Gj0Sa2UeQ\n"))
			first, last := many.Names()[0], many.Names()[len(many)-1]
			said := a.Run(command).String()
			if !strings.Contains(said, first) || strings.Contains(said, last) {
				t.Fatalf("want only the first notes named in:\n%s", said)
			}
			wantInOrder(t, a.Run("sync", "--allow", a.Path(last)).String(), "was not allowed", "GitHub token")
			wantInOrder(t, a.Run("sync", "--allow", a.Path(first)).String(), "allowed "+first)
		})
	}
}
