//go:build linux

package released

import (
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestAnUpgradeInPlaceKeepsAndPublishesWhatWasPending(t *testing.T) {
	t.Parallel()
	for kind, newStore := range stores {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			m, other := withDraftsPending(t, newStore(t))
			m.Unmount("--no-push")
			files, log, status := m.Files(), m.Log(), m.Status()

			upgrade(t, m)
			m.Mount()
			m.Want(files)
			if now := m.Log(); !reflect.DeepEqual(now, log) {
				t.Errorf("the log was %+v, and is %+v", log, now)
			}
			if now := m.Status(); now.Pending != status.Pending || now.Notes != status.Notes || !slices.Equal(now.Conflicts, status.Conflicts) {
				t.Errorf("the status was %+v, and is %+v", status, now)
			}
			wantDraftsPublished(t, m, other)
		})
	}
}

// Installing a package replaces the binary and leaves the daemon running.
func TestTheNewCommandsWorkBesideAReleasedDaemon(t *testing.T) {
	t.Parallel()
	m, other := withDraftsPending(t, rig.Folder(t))
	upgrade(t, m)
	if status := m.Must("status", "--json"); !strings.Contains(status, `"dropped": []`) {
		t.Errorf("the list that the daemon does not know is not empty in %s", status)
	}
	const hook = `echo '{"hook_event_name": "UserPromptSubmit", "session_id": "s1"}' | ohmem hook codex 2>&1`
	if got, want := m.Sh(hook), m.Must("index"); got != want {
		t.Errorf("the hook says %q, want %q", got, want)
	}
	m.Write("zoo.md", "Feed the zebras.\n")
	if got := m.Must("search", "zebra"); got != "zoo.md:1: Feed the zebras.\n" {
		t.Errorf("the search gives %q", got)
	}
	m.Remove("zoo.md")
	wantDraftsPublished(t, m, other)
	m.Unmount()
}

func TestBylinesOutlastTheReleasedBinarysUseOfACache(t *testing.T) {
	t.Parallel()
	project, store := rig.NewProject(t), rig.Folder(t)
	old, newer := onReleased(t, project), project.Machine("newer")
	old.Login(store)
	newer.Login(store)
	want := "(?s)^"
	for _, author := range []string{"Ada", "Bob", "Cy"} {
		newer.Must("config", "author", author)
		newer.Sh(`echo "$1" >>"$M/a.md"`, author)
		old.Bin = rig.ReleasedBin(t)
		rig.Sync(newer, old)
		upgrade(t, old)
		want += "[^\n]*" + author + " on [^\n]*" + author + "\n"
		if got := old.Must("blame", "a.md"); !regexp.MustCompile(want + "$").MatchString(got) {
			t.Errorf("blame says %q", got)
		}
	}
}

func TestACacheTakesOnPatchesAndTheReleasedBinaryThenLeavesItAlone(t *testing.T) {
	t.Parallel()
	m := onReleased(t, rig.NewProject(t))
	for i, text := range journals {
		if i == 2 {
			upgrade(t, m)
		}
		m.Write("journal.md", text)
		m.Status()
	}
	m.Bin = rig.ReleasedBin(t)
	if r := m.Run("log"); r.Code != 1 || !strings.Contains(r.Stderr, "upgrade ohmem") {
		t.Errorf("the released binary said %v", r)
	}
	upgrade(t, m)
	wantTexts(t, m, "journal.md", journals[2], journals[1], journals[0])
}

func upgrade(t *testing.T, m *rig.Machine) { m.Bin = filepath.Dir(rig.Binary(t)) }

// withDraftsPending returns a mount of the released binary with one of each kind of unpublished change,
// and a second machine that stays on that binary.
func withDraftsPending(t *testing.T, store rig.Store) (m, other *rig.Machine) {
	project := rig.NewProject(t)
	m, other = onReleased(t, project), onReleased(t, project)
	other.Name = "other"
	m.Login(store)
	other.Login(store)
	m.WriteAll(rig.Notes{"plan.md": plans[0], "date.md": "Ship on Monday.\n", "old.md": list, "gone.md": deleted})
	rig.Sync(m, other)
	other.Write("date.md", tuesday)
	rig.Sync(other)

	m.Write("date.md", friday)
	m.Must("config", "sync.auto_push", "false")
	m.Mount()
	m.Exits(3, "sync", "--pull")
	m.WriteAll(rig.Notes{"plan.md": plans[1], "held.md": markers, "fresh.md": "Fresh.\n"})
	m.Write("plan.md", plans[2])
	m.Sh(`cd "$M"; mv old.md moved.md; rm gone.md`)
	m.AwaitStatus(func(s rig.Status) bool { return s.Pending == 6 && len(s.Held) == 1 })
	return m, other
}

func wantDraftsPublished(t *testing.T, m, other *rig.Machine) {
	t.Helper()
	wantTexts(t, m, "plan.md", plans[2], plans[1], plans[0])
	m.Must("resolve", "date.md", "--mine")
	m.Exits(6, "sync")
	other.Must("sync")
	want := rig.Notes{"plan.md": plans[2], "date.md": friday, "moved.md": list, "fresh.md": "Fresh.\n"}
	other.Want(want)
	if other.MovedFrom("moved.md") != "old.md" {
		t.Errorf("the pending move was not published as one:\n%s", other.Must("log"))
	}

	m.Must("sync", "--allow", "held.md")
	other.Must("sync")
	other.Want(with(want, rig.Notes{"held.md": markers}))
	m.Want(want)
	m.Must("doctor", "--deep")
}
