//go:build linux

package faults

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// A damage befalls those files of a cache that match a pattern.
type damage struct {
	pattern string
	harm    func(file string) error
}

var damages = map[string]damage{
	"TablesGarbled":   {"*.sst", garble},
	"TablesCutShort":  {"*.sst", cutShort},
	"TablesDeleted":   {"*.sst", os.Remove},
	"ValuesGarbled":   {"*.vlog", garble},
	"ManifestGarbled": {"MANIFEST", garble},
	"AllGarbled":      {"*", garble},
}

// garble overwrites in place, as a failing disk does, so that a process that has the file mapped sees it.
func garble(file string) error {
	f, err := os.OpenFile(file, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err == nil {
		size := min(info.Size(), 64<<10)
		_, err = f.WriteAt(bytes.Repeat([]byte{0xa5}, int(size/2+1)), size/4)
	}
	return err
}

func cutShort(file string) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	return os.Truncate(file, info.Size()/2)
}

func (d damage) inflict(t *testing.T, m *rig.Machine) {
	files, _ := filepath.Glob(filepath.Join(m.StateDir(), "cache", d.pattern))
	if len(files) == 0 {
		t.Fatalf("the cache has no %s", d.pattern)
	}
	for _, file := range files {
		rig.Check(t, d.harm(file))
	}
}

// large is kept in the cache's value log, and not in its tables.
var large = strings.Repeat("a large note\n", 8000)

// apart returns two machines that were in sync, and the notes that they should have once they are
// again. Since then the second has edited one note, deleted one and added one.
func apart(t *testing.T) (a, b *rig.Machine, files notes) {
	t.Parallel()
	a, b = rig.Pair(t, rig.Folder(t))
	files = rig.Generate(12)
	files["large.md"], files["edited.md"], files["deleted.md"] = large, "old\n", "deleted\n"
	a.WriteAll(files)
	rig.Sync(a, b)
	delete(files, "deleted.md")
	files["edited.md"], files["added.md"] = "new\n", "added\n"
	b.Sh(`cd "$M"; rm deleted.md; echo new >edited.md; echo added >added.md`)
	return a, b, files
}

func wantRebuilt(t *testing.T, a, b *rig.Machine, files notes) {
	t.Helper()
	rig.Sync(a, b)
	a.Want(files)
	b.Want(files)
	wantNoDeletion(t, b, "deleted.md")
	if text := a.Must("show", "large.md"); text != large {
		t.Errorf("the cache gives %d bytes for large.md, want %d", len(text), len(large))
	}
}

func wantSetAside(t *testing.T, m *rig.Machine) {
	t.Helper()
	_, err := os.Stat(filepath.Join(m.StateDir(), "cache.damaged"))
	rig.Check(t, err)
}

func TestACacheDamagedAtRestIsSetAsideAndRebuilt(t *testing.T) {
	t.Parallel()
	for name, d := range damages {
		t.Run(name, func(t *testing.T) {
			a, b, files := apart(t)
			rig.Sync(b)
			d.inflict(t, a)
			a.Write("unsent.md", "unsent\n")
			files["unsent.md"] = "unsent\n"
			a.Run("show", "large.md") // values are checked only as they are read
			a.Remove("topic-000/note-00000.md")

			wantRebuilt(t, a, b, files)
			wantSetAside(t, a)
		})
	}
}

func TestACacheDamagedUnderAMountFailsNoSave(t *testing.T) {
	t.Parallel()
	for name, d := range damages {
		t.Run(name, func(t *testing.T) {
			a, b, files := apart(t)
			a.Mount()
			d.inflict(t, a)
			for name, text := range a.Files() {
				if want, ok := files[name]; ok && name != "edited.md" && text != want {
					t.Errorf("the mount gives other bytes for %s", name)
				}
			}
			// This reads the cache, as the mount does not.
			if r := a.Run("show", "large.md"); r.Code == 0 && r.Stdout != files["large.md"] {
				t.Error("show gives other bytes")
			}
			a.Write("unsent.md", "unsent\n")
			files["unsent.md"] = "unsent\n"
			rig.Sync(b)
			if r := a.Run("sync"); r.Code != 0 {
				wantMentions(t, r.Stderr, "the cache is damaged", "hint: ")
				wantMentions(t, a.Status().Cause, "the cache is damaged")
			}
			a.Unmount()

			a.Mount()
			wantRebuilt(t, a, b, files)
			wantSetAside(t, a)
		})
	}
}

func TestACacheDeletedUnderAMountIsRebuiltUnaided(t *testing.T) {
	a, b, files := apart(t)
	a.Mount()
	a.Write("unsent.md", "unsent\n")
	files["unsent.md"] = "unsent\n"
	cache := filepath.Join(a.StateDir(), "cache")
	rig.Eventually(t, func() error { return os.RemoveAll(cache) })
	rig.Sync(b)
	rig.Eventually(t, func() error { _, err := os.Stat(cache); return err })
	a.AwaitStatus(func(s rig.Status) bool { return s.Mounted && atRest(s) })
	wantRebuilt(t, a, b, files)
}

// Badger writes its log through a memory map, in a goroutine of its own, so this may end the daemon.
func TestACacheEmptiedUnderAMountLosesNothing(t *testing.T) {
	a, b, files := apart(t)
	a.Mount()
	rig.Sync(a)
	damage{"*", func(file string) error { return os.Truncate(file, 0) }}.inflict(t, a)
	a.Sh(`echo new >"$M/unsent.md" || :`)
	rig.Until(t, "the guard has cleared the mount, or the daemon tells of the damage", func() bool {
		return !a.Mounted() || strings.Contains(a.Run("status").String(), "the cache is damaged")
	})
	a.Run("unmount")
	rig.Check(t, os.Remove(filepath.Join(a.StateDir(), "crash")))
	a.Write("unsent.md", "unsent\n")
	files["unsent.md"] = "unsent\n"
	rig.Sync(b)
	wantRebuilt(t, a, b, files)
	wantSetAside(t, a)
}

// Badger takes a damaged log for one that a crash cut short, and so forgets its end without a word.
func TestACacheThatForgetsItsLastCommitsDeletesNothing(t *testing.T) {
	a, b, files := apart(t)
	rig.Sync(b)
	a.Mount()
	a.Write("sent.md", "sent\n")
	files["sent.md"] = "sent\n"
	a.Await(files)
	rig.Sync(a)
	a.Kill()
	damage{"*.mem", func(file string) error { return os.Truncate(file, 100) }}.inflict(t, a)
	wantRebuilt(t, a, b, files)
}

func TestAFileSizeLimitLeavesTheCacheAndItsDraftsAlone(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	for _, text := range []string{"first\n", "second\n"} {
		m.Write("plan.md", text)
		m.Must("status")
	}
	cache := filepath.Join(m.StateDir(), "cache")
	before, err := rig.ReadTree(cache)
	rig.Check(t, err)
	for range 2 {
		r := rig.Finish(m.Command("sh", "-c", `ulimit -f 4096; exec "$0" status`, rig.Binary(t)))
		if r.Code != 1 {
			t.Errorf("status gave %v", r)
		}
		wantMentions(t, r.Stderr, "ulimit -f", "hint: ")
	}
	if after, err := rig.ReadTree(cache); err != nil || !maps.Equal(before, after) {
		t.Errorf("the cache has changed from %q to %q, %v", before.Names(), after.Names(), err)
	}
	if log := m.Log("plan.md"); len(log) != 2 {
		t.Errorf("the history is %+v", log)
	}
}

// setAside has a machine's cache set aside, and a new one made.
func setAside(t *testing.T, m *rig.Machine) {
	damages["TablesGarbled"].inflict(t, m)
	m.Must("status")
}

func wantDamagedCaches(t *testing.T, m *rig.Machine, want int) {
	t.Helper()
	kept, _ := filepath.Glob(filepath.Join(m.StateDir(), "cache.damaged*"))
	if len(kept) != want {
		t.Fatalf("%s has %q, want %d", m.Name, kept, want)
	}
	wantMentions(t, m.Must("doctor"), kept...)
}

func TestDamagedCachesAreKeptUntilTheyMayHoldForgottenText(t *testing.T) {
	t.Parallel()
	a, b := rig.Pair(t, rig.Folder(t))
	for _, text := range []string{"a secret\n", "nothing\n"} {
		a.Write("keys.md", text)
		rig.Sync(a, b)
	}
	setAside(t, a)
	setAside(t, a)
	setAside(t, b)
	rig.Sync(a, b)
	a.Write("other.md", "old\n")
	a.Must("status")
	a.Write("other.md", "new\n")
	a.Must("gc", "--keep", "0s")
	wantDamagedCaches(t, a, 2)
	wantDamagedCaches(t, b, 1)

	// Neither new cache has the old text, so neither needs rewriting.
	a.Must("forget", "keys.md", "--yes")
	rig.Sync(b)
	wantDamagedCaches(t, a, 0)
	wantDamagedCaches(t, b, 0)
}

func TestRebuildingKeepsADamagedCacheUnlessItMissedAForget(t *testing.T) {
	t.Parallel()
	a, b := rig.Pair(t, rig.Folder(t))
	for _, text := range []string{"a secret\n", "nothing\n"} {
		a.Write("keys.md", text)
		rig.Sync(a, b)
	}
	a.Must("forget", "keys.md", "--yes")
	for _, m := range []*rig.Machine{a, b} {
		damages["ManifestGarbled"].inflict(t, m)
		rig.Sync(m)
	}
	wantDamagedCaches(t, a, 1)
	wantDamagedCaches(t, b, 0)
}

func TestForgetRemovesADamagedCacheOfNotesThatNeverSynced(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	for _, text := range []string{"a secret\n", "nothing\n"} {
		m.Write("keys.md", text)
		m.Must("status")
	}
	setAside(t, m)
	wantDamagedCaches(t, m, 1)
	r := rig.Finish(m.Command("ohmem", "forget", "keys.md", "--yes"))
	if r.Code != 0 {
		t.Errorf("forget gave %v", r)
	}
	wantMentions(t, r.Stderr, "deleted the damaged cache "+filepath.Join(m.StateDir(), "cache.damaged"))
	wantDamagedCaches(t, m, 0)
}

func TestForgetNamesADamagedCacheThatAloneRemembersTheNote(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.WriteAll(rig.Notes{"keys.md": "a secret\n", "plan.md": "plan\n"})
	m.Must("status")
	rig.Check(t, os.Remove(m.Path("keys.md")))
	m.Must("status")
	setAside(t, m)
	r := rig.Finish(m.Command("ohmem", "forget", "keys.md", "--yes"))
	if r.Code != 1 {
		t.Errorf("forget gave %v", r)
	}
	wantMentions(t, r.Stderr, "there is no note keys.md", filepath.Join(m.StateDir(), "cache.damaged")+" may still hold text of keys.md")
	wantDamagedCaches(t, m, 1)
}
