package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"ohmem/sync/internal/note"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// holding opens a new directory in which each file holds its own path.
func holding(t *testing.T, files ...string) (d *Dir, root string) {
	root = filepath.Join(t.TempDir(), "memory")
	must(t, os.Mkdir(root, 0o755))
	for _, file := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, file), []byte(file), 0o644))
	}
	d, err := Open(root)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return d, root
}

func wantText(t *testing.T, d *Dir, file, want string) {
	t.Helper()
	if got, stat, err := d.Read(file, 100); err != nil || string(got) != want || stat.Size != int64(len(want)) {
		t.Errorf("%s holds %q (%v), want %q", file, got, err, want)
	}
}

// tryEverything returns what each operation makes of a path. own.md is the other side of a rename.
func tryEverything(d *Dir, file string) map[string]error {
	_, statErr := d.Stat(file)
	_, _, readErr := d.Read(file, 100)
	_, listErr := d.List(filepath.Dir(file))
	return map[string]error{
		"stat": statErr, "read": readErr, "list": listErr, "create": d.Create(file+"2", nil, Stat{}),
		"move to": d.Move("own.md", file+"2"), "move below": d.Move("own.md", file+"2/a.md"), "move from": d.Move(file, "b.md"),
		"exchange": d.Exchange("own.md", file), "remove": d.Remove(file), "remove folder": d.RemoveFolder(file),
	}
}

func TestNoPathLeadsOutOfTheDirectory(t *testing.T) {
	d, root := holding(t, "own.md", "real/a.md")
	outside, outer := holding(t, "a.md")
	must(t, errors.Join(os.Symlink(outer, root+"/out"), os.Symlink(outer, root+"/real/out"), os.Symlink("real", root+"/in")))
	relative, err := filepath.Rel(root, outer+"/a.md")
	must(t, err)
	for file, want := range map[string]error{
		"out/a.md": ErrSymlink, "real/out/a.md": ErrSymlink, "in/a.md": ErrSymlink,
		relative: errOutside, "real/../" + relative: errOutside, outer + "/a.md": errOutside,
	} {
		for op, err := range tryEverything(d, file) {
			if !errors.Is(err, want) || errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s %s: %v", op, file, err)
			}
		}
	}
	wantText(t, outside, "a.md", "a.md")
	if entries, err := outside.List(""); len(entries) != 1 {
		t.Errorf("outside: %v, %v", entries, err)
	}
}

func TestSymlinkUnderANotesNameIsNeitherReadNorWrittenThrough(t *testing.T) {
	d, root := holding(t, "target")
	must(t, errors.Join(os.Symlink("target", root+"/a.md"), os.Symlink("absent", root+"/dangling.md")))
	for _, file := range []string{"a.md", "dangling.md"} {
		stat, err := d.Stat(file)
		_, _, readErr := d.Read(file, 100)
		createErr := d.Create(file, nil, Stat{})
		if err != nil || stat.Mode.Type() != fs.ModeSymlink || !errors.Is(readErr, ErrSymlink) || !errors.Is(createErr, fs.ErrExist) {
			t.Errorf("%s: stat %v %v, read %v, create %v", file, stat.Mode, err, readErr, createErr)
		}
	}
	wantText(t, d, "target", "target")
}

func TestRemovedDirectoryIsNotAnEmptyOne(t *testing.T) {
	d, root := holding(t, "own.md", "a.md")
	must(t, errors.Join(os.RemoveAll(root), os.Mkdir(root, 0o755)))
	results := tryEverything(d, "a.md")
	_, results["staged"] = d.Staged()
	for op, err := range results {
		if !errors.Is(err, ErrGone) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", op, err)
		}
	}
}

func TestMovedDirectoryIsStillReached(t *testing.T) {
	d, root := holding(t, "d/a.md")
	must(t, os.Rename(root, root+"-moved"))
	wantText(t, d, "d/a.md", "d/a.md")
}

func TestAbsentFileDoesNotExist(t *testing.T) {
	d, _ := holding(t, "file")
	for _, file := range []string{"a.md", "d/a.md", "file/a.md"} {
		if _, err := d.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", file, err)
		}
	}
	must(t, d.Sync([]string{"file", "a.md", "d/a.md", "file/a.md"}))
}

func TestReadRefusesWhatIsTooLargeOrNoFile(t *testing.T) {
	d, root := holding(t, "d/a.md", "huge.md")
	must(t, errors.Join(os.Truncate(root+"/huge.md", 10<<30), unix.Mkfifo(root+"/pipe.md", 0o644)))
	for file, want := range map[string]error{"huge.md": ErrTooLarge, "pipe.md": errIrregular, "d": errIrregular, "d/a.md": nil} {
		if _, _, err := d.Read(file, int64(len("d/a.md"))); !errors.Is(err, want) {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestExchangeKeepsBothFilesAndCreatesNone(t *testing.T) {
	d, _ := holding(t, "staged", "d/a.md")
	must(t, d.Exchange("staged", "d/a.md"))
	if err := d.Exchange("staged", "absent.md"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	wantText(t, d, "d/a.md", "staged")
	wantText(t, d, "staged", "d/a.md")
}

func TestMoveMakesFoldersAndOverwritesNothing(t *testing.T) {
	d, _ := holding(t, "staged", "a.md")
	if err := d.Move("staged", "a.md"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("onto a file: %v", err)
	}
	if d.Move("staged", "a.md/b.md") == nil {
		t.Error("a file made way for a folder")
	}
	must(t, d.Move("staged", "d/e/a.md"))
	if d.RemoveFolder("d/e") == nil {
		t.Error("a folder with a note in it was removed")
	}
	wantText(t, d, "a.md", "a.md")
	wantText(t, d, "d/e/a.md", "staged")
	must(t, errors.Join(d.Remove("d/e/a.md"), d.RemoveFolder("d/e"), d.RemoveFolder("d")))
}

func TestStagedFileTakesTheModeOfWhatItReplaces(t *testing.T) {
	d, _ := holding(t, "a.md", ".ohmem-mine")
	for _, mode := range []fs.FileMode{0o400, 0o666} {
		staged := note.Staged(note.NewID())
		must(t, d.Create(staged, []byte("new"), Stat{Inode: 1, Mode: mode}))
		stat, _ := d.Stat(staged)
		if names, err := d.Staged(); stat.Mode != mode || !slices.Equal(names, []string{staged}) {
			t.Errorf("mode %v, staged %q, %v", stat.Mode, names, err)
		}
		wantText(t, d, staged, "new")
		must(t, d.Remove(staged))
	}
}

func TestListingAgreesWithStat(t *testing.T) {
	d, root := holding(t, "d/a.md", "d/b.md", "d/e/c.md")
	must(t, os.Link(root+"/d/b.md", root+"/link"))
	entries, err := d.List("d")
	if err != nil || len(entries) != 3 {
		t.Fatalf("got %v, %v", entries, err)
	}
	for _, e := range entries {
		stat, _ := d.Stat("d/" + e.Name)
		if stat != e.Stat || stat.Mode.IsDir() != (e.Name == "e") || !stat.Mode.IsDir() && stat.Linked != (e.Name == "b.md") {
			t.Errorf("listed %+v, stat %+v", e, stat)
		}
	}
}

func TestOpenWriterIsSeenAndAReaderIsNot(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	d, root := holding(t, "a.md")
	for _, flag := range []int{os.O_RDONLY, os.O_WRONLY, os.O_RDWR} {
		f, err := os.OpenFile(root+"/a.md", flag, 0)
		must(t, err)
		open := d.BeingWritten("a.md")
		must(t, f.Close())
		if open != (flag != os.O_RDONLY) || d.BeingWritten("a.md") {
			t.Errorf("wrong about flag %d", flag)
		}
	}
}
