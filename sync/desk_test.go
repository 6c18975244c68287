package sync_test

import (
	"os"
	"path/filepath"
	"strings"
	gosync "sync"
	"testing"
	"time"

	"ohmem/sync"
)

// A desk is an unmounted vault at which agents' sessions take turns.
type desk struct {
	*sync.Vault
	t       *testing.T
	options sync.Options
	by      sync.Process // zero for a person

	mu       gosync.Mutex
	settings sync.Settings
}

// twoDesks returns the machines "laptop" and "desktop", which share a folder store.
func twoDesks(t *testing.T) (laptop, desktop *desk) {
	remote := sync.Remote{URL: "file://" + filepath.Join(t.TempDir(), "store"), User: "ada"}
	must(sync.Prepare(remote))
	return newDesk(t, "laptop", remote), newDesk(t, "desktop", remote)
}

func newDesk(t *testing.T, name string, remote sync.Remote) *desk {
	d, root := &desk{t: t, settings: sync.Settings{Remote: remote, Project: "shop"}}, t.TempDir()
	d.options = sync.Options{
		Dir: root + "/memory", State: root + "/state", Backups: root + "/backups", Machine: name,
		Authorship: func(string, time.Time) (string, string) { return "Ada", "main" },
		Settings:   func() (sync.Settings, error) { return d.set(func(*sync.Settings) {}), nil },
		SetPin:     func(pin sync.Pin) error { d.set(func(s *sync.Settings) { s.Pin = pin }); return nil },
	}
	d.Vault = must(sync.Open(d.options))
	t.Cleanup(func() { must(0, d.Close()) })
	return d
}

func (d *desk) set(change func(*sync.Settings)) sync.Settings {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.settings)
	return d.settings
}

// as has a session make the changes that follow, or with "" a person.
func (d *desk) as(session string) *desk {
	if d.by = (sync.Process{}); session != "" {
		if d.by = d.IntroduceAs(os.Getpid(), "codex", session); d.by.PID == 0 {
			d.t.Skip("processes cannot be told apart here")
		}
	}
	return d
}

func (d *desk) edit(path string) sync.Edit { return sync.Edit{Path: path, Program: "test", By: d.by} }

// listOf makes a list with an item for each word.
func listOf(words string) string {
	var list strings.Builder
	for word := range strings.FieldsSeq(words) {
		list.WriteString("- " + word + "\n")
	}
	return list.String()
}

func (d *desk) write(path, words string) sync.Revision {
	return must(d.Write(d.edit(path), []byte(listOf(words))))
}

func (d *desk) move(from, to string) sync.Revision { return must(d.Move(d.edit(from), to)) }

func (d *desk) remove(path string) sync.Revision { return must(d.Delete(d.edit(path))) }

func exchange(desks ...*desk) {
	for _, d := range desks {
		must(d.Sync(d.t.Context(), sync.SyncOptions{}))
	}
}

// holds checks all the files, given as "a.md: x y; b.md: z".
func (d *desk) holds(want string) {
	d.t.Helper()
	var files []string
	for _, entry := range must(os.ReadDir(d.options.Dir)) {
		text := must(os.ReadFile(filepath.Join(d.options.Dir, entry.Name())))
		files = append(files, entry.Name()+": "+strings.Join(strings.Fields(strings.ReplaceAll(string(text), "- ", "")), " "))
	}
	if got := strings.Join(files, "; "); got != want {
		d.t.Fatalf("%s holds %q, want %q", d.options.Machine, got, want)
	}
}

// blames checks the session of each line, given as "x=s1 y=". A question mark stands for one that is unknown.
func (d *desk) blames(path, want string) {
	d.t.Helper()
	var got []string
	for _, line := range must(d.Blame(d.t.Context(), path)) {
		if line.Gap != "" {
			line.Revision.Session = "?"
		}
		got = append(got, strings.TrimPrefix(line.Text, "- ")+"="+line.Revision.Session)
	}
	if got := strings.Join(got, " "); got != want {
		d.t.Fatalf("%s blames %q, want %q", d.options.Machine, got, want)
	}
}

// revert undoes a session, and returns the obstacles.
func (d *desk) revert(session string) (obstacles string) {
	for _, r := range must(d.Revert(must(d.PlanRevertSession(d.t.Context(), session)), "test")) {
		if r.Obstacle != "" {
			obstacles += r.Path + ": " + r.Obstacle + "\n"
		}
	}
	return obstacles
}
