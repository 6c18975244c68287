//go:build linux

package neighbours

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// bothWays runs a test with the first machine's notes as plain files, and mounted.
func bothWays(t *testing.T, test func(t *testing.T, mount func(*rig.Machine))) {
	t.Helper()
	for name, mount := range map[string]func(*rig.Machine){"Plain": func(*rig.Machine) {}, "Mounted": (*rig.Machine).Mount} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, mount)
		})
	}
}

func wantGitStatus(t *testing.T, m *rig.Machine, want string) {
	t.Helper()
	if got := m.Sh(`git status --porcelain --untracked-files=all`); got != want {
		t.Errorf("git status gives %q, want %q", got, want)
	}
}

// asTheReleaseLeftIt gives a vault the ignore file that vaults used to get.
const asTheReleaseLeftIt = `printf 'identity.local\n*.conflict.md\n' >.oharness/.gitignore`

func TestEverydayGitLeavesANewVaultsNotesAlone(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, mount func(*rig.Machine)) {
		start := notes{"a.md": "a\n", "folder/b.md": "b\n"}
		a, b := inSync(t, rig.Folder(t), start)
		mount(a)
		wantGitStatus(t, a, "")
		a.Sh(`echo one >code; git add -A; git commit -qm code; echo two >code; echo new >new; git stash -uq`)
		wantGitStatus(t, a, "")
		a.Want(start)
		a.Sh(`git stash pop -q; git add -A`)
		wantGitStatus(t, a, "M  code\nA  new\n")
		a.Sh(`git reset -q --hard; git clean -fdq; git checkout -q HEAD~; git checkout -q main`)
		rig.Sync(a, b)
		a.Want(start)
		b.Want(start)
	})
}

func TestIgnoredNotesCanStillBeSearched(t *testing.T) {
	t.Parallel()
	rig.Need(t, "rg")
	a, _ := inSync(t, rig.Folder(t), notes{"folder/b.md": "needle\n"})
	if got := a.Sh(`rg -l needle .oharness/memory`); got != ".oharness/memory/folder/b.md\n" {
		t.Errorf("rg found %q", got)
	}
}

func TestANewVaultRespectsWhatTheRepositoryHas(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, status string }{
		"TrackedNotes":       {`echo a >"$M/a.md"; git add -A; git commit -qm notes`, "?? .oharness/memory/new.md\n"},
		"TheUsersChoice":     {`printf '\357\273\277!/memory/\r\n' >.oharness/.gitignore`, "?? .oharness/memory/new.md\n"},
		"TheTeamsChoice":     {`echo '!/memory/' >.oharness/.gitignore; git add -A; git commit -qm rules; touch "$M/a.conflict.md"`, "?? .oharness/memory/new.md\n"},
		"ATrackedIgnoreFile": {asTheReleaseLeftIt + `; git add -A; git commit -qm rules`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := rig.NewProject(t).Machine("a")
			a.Sh(c.before)
			a.Write("new.md", "new\n")
			a.Must("status")
			wantGitStatus(t, a, c.status)
			a.Sh(`ohmem setup codex; rm -r .codex`)
			wantGitStatus(t, a, c.status)
		})
	}
}

func TestAnExistingVaultsNotesAreIgnoredOnlyBySetup(t *testing.T) {
	t.Parallel()
	const advice = "git does not ignore the notes"
	a, _ := inSync(t, rig.Folder(t), notes{"a.md": "a\n"})
	a.Sh(`ohmem setup gemini; rm .geminiignore; git add .gemini; git commit -qm gemini; ` + asTheReleaseLeftIt)
	if r := a.Run("doctor"); !strings.Contains(r.Stdout, advice) {
		t.Errorf("doctor gave no advice: %v", r)
	}
	wantGitStatus(t, a, "?? .oharness/.gitignore\n?? .oharness/memory/a.md\n")

	a.Sh(`ohmem setup codex; rm -r .codex`)
	wantGitStatus(t, a, "?? .geminiignore\n")
	if r := a.Run("doctor"); strings.Contains(r.Stdout, advice) || strings.Contains(r.Stdout, "Gemini CLI refuses") {
		t.Errorf("doctor still advises: %v", r)
	}
	a.Sh(`rm .geminiignore`)
	if r := a.Run("doctor"); !strings.Contains(r.Stdout, "ohmem setup gemini") {
		t.Errorf("doctor does not say that Gemini cannot read the notes: %v", r)
	}
}
