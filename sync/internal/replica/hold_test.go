package replica

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/worktree"
)

// A bench is a replica on a real cache and directory.
type bench struct {
	*Replica
	t       *testing.T
	root    string
	ahead   *time.Duration // of the real clock, which stamps the files
	stopped *time.Time     // when the real clock stopped counting, if it has
}

func newBench(t *testing.T, wrap func(*disk.Dir) worktree.Dir) bench {
	b := bench{t: t, root: t.TempDir(), ahead: new(time.Duration), stopped: new(time.Time)}
	c, err := cache.Open(filepath.Join(t.TempDir(), "cache"))
	b.ok(err)
	dir, err := disk.Open(b.root)
	b.ok(err)
	t.Cleanup(func() { _, _ = c.Close(), dir.Close() })
	b.Replica, err = Open(Parts{
		Cache: c, Dir: wrap(dir), Backups: backup.Folder(t.TempDir()), NewID: note.NewID,
		Now:    func() time.Time { return cmp.Or(*b.stopped, time.Now()).Add(*b.ahead) },
		Lookup: lookup, Warn: func(err error) { t.Error(err) },
	})
	b.ok(err)
	return b
}

func plainDisk(d *disk.Dir) worktree.Dir { return d }

func (b bench) ok(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b bench) save(file, text string) {
	b.ok(os.MkdirAll(filepath.Join(b.root, path.Dir(file)), 0o755))
	b.ok(os.WriteFile(filepath.Join(b.root, file), []byte(text), 0o644))
}

// settle records the files as they stand.
func (b bench) settle() {
	b.ok(b.Scan())
	*b.ahead += time.Second
	_, err := b.Settle()
	b.ok(err)
}

// publish does what a push does for this replica and a pull for the others, and returns the paths sent.
func (b bench) publish(others ...bench) (paths []string) {
	b.settle()
	out, err := b.Link().Outgoing()
	b.ok(err)
	var entries []manifest.Entry
	for _, o := range out {
		paths, entries = append(paths, o.Path), append(entries, o.Entry)
	}
	for _, to := range append(others, b) {
		_, err := to.Link().Ingest(entries)
		b.ok(err)
		for _, rev := range to.Link().Wanted() {
			body, _ := b.Link().Body(rev)
			b.ok(to.Link().Supply(rev, body))
		}
		b.ok(to.Link().CheckOut(true))
	}
	return paths
}

func (b bench) wantPublished(to bench, want ...string) {
	b.t.Helper()
	if got := b.publish(to); !slices.Equal(got, want) {
		b.t.Errorf("published %q, want %q", got, want)
	}
}

func (b bench) wantHeld(want map[string]hold.Reason) {
	b.t.Helper()
	got := map[string]hold.Reason{}
	for _, h := range b.Summary().Held {
		got[h.Path] = h.Reason
	}
	if !maps.Equal(got, want) {
		b.t.Errorf("holds %v, want %v", got, want)
	}
}

func (b bench) wantFile(file, want string) {
	b.t.Helper()
	if got, err := os.ReadFile(filepath.Join(b.root, file)); string(got) != want {
		b.t.Errorf("%s holds %q (%v), want %q", file, got, err, want)
	}
}

func TestNotesPastTheLimitAreHeldAndTheRestStillSync(t *testing.T) {
	a, b := newBench(t, plainDisk), newBench(t, plainDisk)
	tombstones := make([]manifest.Entry, note.MaxNotes-1)
	for i := range tombstones {
		var err error
		tombstones[i], err = manifest.NewEntry(note.Revision{ID: note.NewID(), Path: fmt.Sprintf("%d.md", i), Kind: note.Save, Time: time.Now()})
		a.ok(err)
	}
	_, err := a.Link().Ingest(tombstones)
	a.ok(err)
	a.save("last.md", "fits\n")
	a.save("over.md", "does not\n")
	a.wantPublished(b, "last.md")
	a.wantHeld(map[string]hold.Reason{"over.md": hold.TooMany})

	a.save("last.md", "edited\n")
	a.wantPublished(b, "last.md")
	b.wantFile("last.md", "edited\n")
	a.ok(os.Remove(filepath.Join(a.root, "last.md")))
	a.wantPublished(b, "last.md")
	a.wantHeld(map[string]hold.Reason{"over.md": hold.TooMany}) // a tombstone keeps its place
}
