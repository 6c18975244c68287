package backup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ohmem/sync/internal/note"
)

var noon = time.Date(2026, 1, 2, 14, 0, 0, 0, time.FixedZone("east", 2*3600))

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T) Folder { return Folder(filepath.Join(t.TempDir(), "backups")) }

func wantTexts(t *testing.T, f Folder, want ...string) []Copy {
	t.Helper()
	copies, err := f.All()
	must(t, err)
	var got []string
	for _, c := range copies {
		text, err := os.ReadFile(c.File)
		must(t, err)
		got = append(got, string(c.Name)+": "+string(text))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	return copies
}

func TestCopyIsAPrivatePlainFileNamedForTimeAndRevision(t *testing.T) {
	f := newFolder(t)
	must(t, f.Keep("d/a.md", note.ID{0xab}, []byte("text\r\n"), noon))
	want := Copy{"d/a.md", note.ID{0xab}, string(f) + "/d/a.md/20260102T120000Z-ab000000000000000000000000000000.md", noon.UTC(), 6}
	if got, err := f.Of("d/a.md"); !slices.Equal(got, []Copy{want}) {
		t.Fatalf("got %v, %v", got, err)
	}
	for file, mode := range map[string]fs.FileMode{want.File: 0o600, string(f): 0o700} {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != mode {
			t.Errorf("%s: %v, %v", file, info, err)
		}
	}
	if text, err := os.ReadFile(string(f) + "/.format"); string(text) != "1\n" {
		t.Errorf("the format is %q, %v", text, err)
	}
}

func TestSameCopyIsKeptOnce(t *testing.T) {
	f := newFolder(t)
	must(t, errors.Join(f.Keep("a.md", note.ID{1}, nil, noon), f.Keep("a.md", note.ID{1}, nil, noon.Add(time.Hour))))
	wantTexts(t, f, "a.md: ")
}

func TestCopyThatWasCutShortDoesNotCount(t *testing.T) {
	f := newFolder(t)
	must(t, f.Keep("a.md", note.ID{1}, []byte("whole"), noon))
	must(t, os.Truncate(wantTexts(t, f, "a.md: whole")[0].File, 2))
	must(t, f.Keep("a.md", note.ID{1}, []byte("whole"), noon))
	wantTexts(t, f, "a.md: whole", "a.md: wh")
}

func TestListingIsNewestFirstAndSkipsTheUsersOwnFiles(t *testing.T) {
	f := newFolder(t)
	wantTexts(t, f)
	for i, name := range []note.Name{"a.md", "a.md/b.md", "a.md"} {
		must(t, f.Keep(name, note.NewID(), []byte{'1' + byte(i)}, noon.Add(time.Duration(i)*time.Minute)))
	}
	for _, own := range []string{"README.md", "20260102T120000Z-" + note.NewID().String()} {
		must(t, os.WriteFile(filepath.Join(string(f), "a.md", own), nil, 0o600))
	}
	wantTexts(t, f, "a.md: 3", "a.md/b.md: 2", "a.md: 1")
	if copies, err := f.Of("a.md"); len(copies) != 2 {
		t.Errorf("got %v, %v", copies, err)
	}
}

func TestRemovingTheLastCopyLeavesNoTraceOfItsName(t *testing.T) {
	f := newFolder(t)
	must(t, errors.Join(f.Keep("d/e/a.md", note.ID{1}, nil, noon.Add(time.Hour)), f.Keep("d/b.md", note.ID{2}, nil, noon)))
	must(t, f.Remove(wantTexts(t, f, "d/e/a.md: ", "d/b.md: ")[0]))
	must(t, f.Remove(wantTexts(t, f, "d/b.md: ")[0]))
	if left, err := os.ReadDir(string(f)); len(left) != 1 || left[0].Name() != formatFile {
		t.Errorf("left: %v, %v", left, err)
	}
}
