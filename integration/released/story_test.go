//go:build linux

package released

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// The archives hold these, so they can be added to and never changed.
const (
	project = "shop"
	friday  = "Ship on Friday.\n"
	tuesday = "Ship on Tuesday.\n"
	deleted = "Deleted on the other machine.\n"
	markers = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
)

var plans = []string{"- design\n", "- design\n- build\n", "- design\n- build\n- ship\n"}

// journals are the texts of a note that is large enough to be stored as patches. The first archive lacks it.
var journals = []string{longText, longText + "- one more\n", "# Journal\n" + longText + "- one more\n"}

var longText = strings.Repeat("- Another day, another line.\n", 1000)

// common returns the notes that every machine ends with. There are enough to seal a segment.
func common() rig.Notes {
	notes := rig.Notes{"plan.md": plans[2], "new/näme.md": "\ufeffMoved.\r\n", "secret.md": "Rotated.\n", "latin.md": "caf\xe9", "empty.md": ""}
	for i := range 130 {
		notes[fmt.Sprintf("many/%d.md", i)] = fmt.Sprintln(i)
	}
	return notes
}

// A site is a home, a project and a store in one folder.
type site struct {
	dir   string
	store rig.Store
}

func sites(root string) []site {
	return []site{
		{root + "/folder", rig.Store{URL: "file://" + root + "/folder/store"}},
		{root + "/encrypted", rig.Store{URL: "file://" + root + "/encrypted/store", KeyFile: root + "/encrypted/key"}},
		{root + "/git", rig.Store{URL: "git+file://" + root + "/git/store", Dir: root + "/git/store"}},
	}
}

func (s site) resident(t *testing.T) *rig.Machine {
	m := rig.NewProject(t).Machine("resident")
	m.Home, m.Dir = filepath.Join(s.dir, "home"), filepath.Join(s.dir, "project")
	rig.Check(t, os.MkdirAll(m.Path(""), 0o755))
	return m
}

func (s site) newcomer(t *testing.T) *rig.Machine {
	return s.join(rig.NewProject(t).Machine("newcomer"))
}

func (s site) join(m *rig.Machine) *rig.Machine {
	m.Login(s.store)
	m.Must("config", "project_id", project)
	return m
}

// live leaves one of everything that can be stored.
func (s site) live(t *testing.T) {
	m := s.resident(t)
	if s.store.KeyFile != "" {
		m.Must("keygen", s.store.KeyFile)
	}
	if s.store.Dir != "" {
		m.Sh(`git init -q --bare --template= "$1"`, s.store.Dir)
	}
	s.join(m).Must("config", "sync.merge", "auto")
	other, notes := s.newcomer(t), common()
	notes["old.md"] = notes["new/näme.md"]
	delete(notes, "new/näme.md")
	m.WriteAll(with(notes, rig.Notes{
		"plan.md": plans[0], "date.md": "Ship on Monday.\n", "gone.md": deleted, "secret.md": "A password.\n", "baseline.md": "Seen.\n",
	}))
	rig.Sync(m, other)

	other.Write("date.md", tuesday)
	other.Remove("gone.md")
	m.WriteAll(rig.Notes{"plan.md": plans[1], "date.md": friday, "secret.md": "Rotated.\n"})
	m.Sh(`cd "$M"; mkdir new; mv old.md new/näme.md`)
	rig.Sync(other, m)
	m.Must("forget", "secret.md", "--yes")

	for _, text := range journals {
		m.Write("journal.md", text)
		rig.Sync(m)
	}
	m.Remove("journal.md")
	rig.Sync(m)

	m.WriteAll(rig.Notes{"plan.md": plans[2], "held.md": markers})
	m.Status()
	m.Remove("baseline.md")
}
