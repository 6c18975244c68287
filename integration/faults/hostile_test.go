//go:build linux

package faults

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const (
	memoryCap  = 256 << 20
	tenGB      = 10 << 30
	hostileID  = "hostile"
	hostileDir = "users/" + rig.User + "/projects/" + hostileID + "/memory/"
)

// capped runs ohmem, and fails the test if its peak resident size reached the cap. GNU time stands in
// between because the kernel would count this process's own peak in that of a child.
func capped(t *testing.T, m *rig.Machine, args ...string) rig.Result {
	t.Helper()
	rig.Need(t, "time")
	report := filepath.Join(t.TempDir(), "usage")
	r := rig.Finish(m.Command("time", append([]string{"-q", "-o", report, "-f", "%M %U %S", rig.Binary(t)}, args...)...))
	usage, err := os.ReadFile(report)
	rig.Check(t, err)
	var peakKiB int
	var user, system float64
	_, err = fmt.Sscan(string(usage), &peakKiB, &user, &system)
	rig.Check(t, err)
	t.Logf("ohmem %s: peak %d MiB, %.2f s of processor time", args[0], peakKiB>>10, user+system)
	if peakKiB<<10 >= memoryCap {
		t.Errorf("ohmem %s took %d MiB", args[0], peakKiB>>10)
	}
	return r
}

func makeSparse(t *testing.T, path string) {
	t.Helper()
	rig.Check(t, os.WriteFile(path, nil, 0o644))
	rig.Check(t, os.Truncate(path, tenGB))
}

// entry is a log entry for a note that says "planted".
func entry(id int, path string, parents ...int) string {
	var ids []string
	for _, parent := range parents {
		ids = append(ids, fmt.Sprintf(`"%032x"`, parent))
	}
	return fmt.Sprintf(`{"id":"%032x","path":%q,"kind":"save","parents":[%s],"sha256":"%x","size":7,"time":"2025-01-01T00:00:00Z"}`,
		id, path, strings.Join(ids, ","), sha256.Sum256([]byte("planted")))
}

// withEntries plants a log whose count and chain are right, so that only its entries are at fault.
func withEntries(entries ...string) func(*testing.T) rig.Store {
	var chain [sha256.Size]byte
	for _, e := range entries {
		chain = sha256.Sum256(append(chain[:], e...))
	}
	return withObjects(notes{"manifest.json": fmt.Sprintf(`{"version":1,"count":%d,"chain":"%x","entries":[%s]}`,
		len(entries), chain, strings.Join(entries, ","))})
}

func withObjects(objects notes) func(*testing.T) rig.Store {
	return func(t *testing.T) rig.Store {
		store := rig.FakeS3(t)
		for key, body := range objects {
			store.Put(t, hostileDir+key, body)
		}
		return store
	}
}

func withSparseManifest(t *testing.T) rig.Store {
	store := rig.Folder(t)
	rig.NewProject(t).Machine("first").Login(store)
	store.Put(t, hostileDir+"manifest.json", "")
	makeSparse(t, filepath.Join(store.Dir, hostileDir, "manifest.json"))
	return store
}

func withEndlessManifest(t *testing.T) rig.Store {
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	proxy.SetHook(rig.Hook(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("ETag", `"endless"`)
		var err error
		for blanks := bytes.Repeat([]byte(" "), 1<<16); err == nil; {
			_, err = w.Write(blanks)
		}
	}).Only(func(r rig.Request) bool { return strings.HasSuffix(r.Path, hostileDir+"manifest.json") }))
	return proxy.Store
}

// withBomb plants a segment that is small, has the right hash, and unpacks to 3 GiB.
func withBomb(t *testing.T) rig.Store {
	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	_, _ = packer.Write(bytes.Repeat([]byte(" "), 1<<20))
	rig.Check(t, packer.Close())
	bomb := bytes.Repeat(member.Bytes(), 3<<10)
	hash := sha256.Sum256(bomb)
	return withObjects(notes{
		fmt.Sprintf("log/%x.json.gz", hash): string(bomb),
		"manifest.json": fmt.Sprintf(`{"version":1,"count":1,"chain":"%[1]x","entries":[],`+
			`"segments":[{"sha256":"%[1]x","count":1,"chain":"%[1]x","bytes":1}]}`, hash),
	})(t)
}

// withFlood plants a manifest that is within its limit, and has as many items in a list as will fit.
func withFlood(list string) func(*testing.T) rig.Store {
	return withObjects(notes{"manifest.json": fmt.Sprintf(`{"version":1,%q:[%s{}]}`, list, strings.Repeat("{},", 699_000))})
}

func TestAHostileStoreIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	const outside = "does not name a note inside the memory directory"
	for name, c := range map[string]struct {
		store func(*testing.T) rig.Store
		cause string
	}{
		"ManifestOf10GB":     {withSparseManifest, "larger than the limit"},
		"ManifestWithoutEnd": {withEndlessManifest, "larger than the limit"},
		"FloodOfEntries":     {withFlood("entries"), "manifest.json is malformed"},
		"FloodOfSegments":    {withFlood("segments"), "is not valid"},
		"SegmentBomb":        {withBomb, "expands beyond the limit"},
		"OwnParent":          {withEntries(entry(1, "x.md", 1)), "cycle"},
		"CycleOfParents":     {withEntries(entry(1, "x.md", 3), entry(2, "x.md", 1), entry(3, "x.md", 2)), "cycle"},
		"PathUpwards":        {withEntries(entry(1, "../planted.md")), outside},
		"PathDownAndUp":      {withEntries(entry(1, "a/../../planted.md")), outside},
		"PathIntoGit":        {withEntries(entry(1, ".git/hooks/planted.md")), outside},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, mine := rig.NewProject(t).Machine("a"), notes{"mine.md": "mine\n"}
			m.Env = []string{"OHMEM_PROJECT_ID=" + hostileID}
			m.Login(c.store(t))
			m.WriteAll(mine)

			r := capped(t, m, "sync")
			if r.Code != 6 {
				t.Fatalf("want sync paused for a decision, got %v", r)
			}
			wantMentions(t, r.Stderr, c.cause, "hint: ")
			wantMentions(t, m.Status().Cause, c.cause)
			m.Want(mine)
			if planted := m.Sh(`find "$HOME" -name planted.md`); planted != "" {
				t.Errorf("sync wrote %s", planted)
			}
		})
	}
}

func TestATenGigabyteNoteIsHeldAndNeverRead(t *testing.T) {
	t.Parallel()
	a, b := rig.Pair(t, rig.Folder(t))
	a.Write("small.md", "small\n")
	makeSparse(t, a.Path("huge.md"))
	folder := t.TempDir()
	huge := filepath.Join(folder, "other.md")
	makeSparse(t, huge)

	for _, args := range [][]string{{"sync"}, {"status"}, {"import", folder}, {"merge-file", huge, huge, huge}, {"show", "huge.md"}} {
		wantMentions(t, capped(t, a, args...).String(), "over the limit of 1")
	}
	wantMentions(t, capped(t, a, "index").Stdout, "small.md")
	wantMentions(t, capped(t, a, "doctor", "--deep").String(), "huge.md")

	a.Mount()
	a.Sh(`truncate -s 10G "$M/grown.md"; echo more >>"$M/huge.md"; echo later >"$M/later.md"`)
	a.AwaitStatus(func(s rig.Status) bool {
		return s.Pending == 0 && len(s.Held) == 2 && s.Held[0].Reason == "too_large" && s.Held[1].Reason == "too_large"
	})
	if peak := memory(t, a.Daemon(), "VmHWM"); peak >= memoryCap {
		t.Errorf("the daemon took %d MiB", peak>>20)
	}
	rig.Sync(b)
	b.Want(notes{"small.md": "small\n", "later.md": "later\n"})
}
