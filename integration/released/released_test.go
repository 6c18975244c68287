//go:build linux

package released

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // they mostly wait; the command line still overrides it
	rig.Main(m)
}

func TestWhatEachVersionStoredOpensWhole(t *testing.T) {
	if *newArchive != "" {
		record(t, "testdata/"+*newArchive+".tar.gz")
	}
	archives, _ := filepath.Glob("testdata/*.tar.gz")
	if len(archives) == 0 {
		t.Fatal("testdata has no archive")
	}
	for _, archive := range archives {
		for _, s := range sites(unpack(t, archive)) {
			t.Run(filepath.Base(archive)+"/"+filepath.Base(s.dir), func(t *testing.T) {
				t.Parallel()
				m := s.resident(t)
				checkHome(t, m)
				if filepath.Base(archive) != "v1.tar.gz" {
					m.Must("sync", "off") // or the store could supply what the cache had lost
					wantTexts(t, m, "journal.md", journals[2], journals[1], journals[0])
					m.Must("sync", "on")
				}
				checkStore(t, m, s.newcomer(t))
			})
		}
	}
}

// checkHome asks only for what the cache, the settings and the backups hold.
func checkHome(t *testing.T, m *rig.Machine) {
	status := m.Status()
	if !slices.Equal(status.Conflicts, []string{"date.md"}) || len(status.Held) != 1 || status.Held[0].Path != "held.md" ||
		status.Pending != 2 || status.Project != project || status.User != rig.User {
		t.Errorf("the status is %+v", status)
	}
	m.Want(with(common(), rig.Notes{"date.md": friday, "date.conflict.md": tuesday, "held.md": markers}))
	if log := m.Log("baseline.md"); !log[0].Deleted {
		t.Errorf("a deletion that only the baseline could show was missed: %+v", log)
	}
	if log := m.Log("new/näme.md"); log[len(log)-1].Path != "old.md" {
		t.Errorf("the move is not in the log: %+v", log)
	}
	if merge := m.Must("config", "sync.merge"); merge != "auto\n" {
		t.Errorf("sync.merge is %q", merge)
	}
	if !m.Backups().Mention(deleted) {
		t.Error("the deleted note has no backup")
	}
	wantTexts(t, m, "plan.md", plans[2], plans[1], plans[0])
}

func checkStore(t *testing.T, resident, newcomer *rig.Machine) {
	resident.Must("resolve", "date.md", "--theirs")
	resident.Remove("held.md")
	resident.Must("sync")
	resident.Must("doctor", "--deep")
	newcomer.Must("sync")
	newcomer.Want(with(common(), rig.Notes{"date.md": tuesday}))
	wantTexts(t, newcomer, "plan.md", plans[2], plans[1], plans[0])
	newcomer.Must("restore", "gone.md")
	if got := newcomer.Read("gone.md"); got != deleted {
		t.Errorf("the deleted note came back as %q", got)
	}
	log := newcomer.Log("secret.md")
	if r := newcomer.Run("show", "secret.md@"+log[len(log)-1].ID); r.Code != 1 || !strings.Contains(r.Stderr, "forg") {
		t.Errorf("showing forgotten text: %v", r)
	}
}

func wantTexts(t *testing.T, m *rig.Machine, note string, want ...string) {
	t.Helper()
	var got []string
	for _, rev := range m.Log(note) {
		if !rev.Deleted {
			got = append(got, m.Must("show", note+"@"+rev.ID))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s has the history %q, want %q", note, got, want)
	}
}

func with(notes, more rig.Notes) rig.Notes {
	maps.Copy(notes, more)
	return notes
}
