package cache

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func filesWith(t *testing.T, root, text string) (files []string) {
	must(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(file)
		if bytes.Contains(data, []byte(text)) {
			files = append(files, file)
		}
		return err
	}))
	return files
}

func TestScrubLeavesDeletedTextInNoFile(t *testing.T) {
	const secret = "what was forgotten"
	dir := closedWith(t, Write{Bodies, "table", []byte(secret)}, Write{Bodies, "log", large(secret)})
	must(t, os.CopyFS(dir+".damaged", os.DirFS(dir)))
	c := opened(t, dir)
	must(t, c.Commit(Write{Bodies, "memory", []byte(secret)}))
	after := append([]Write{{Bodies, "table", nil}, {Bodies, "log", nil}, {Bodies, "memory", []byte{}}}, sample...)
	must(t, c.Commit(after...))
	if files := filesWith(t, filepath.Dir(dir), secret); len(files) != 5 {
		t.Fatalf("before the scrub it is in %q", files)
	}
	must(t, c.Scrub())
	if files := filesWith(t, filepath.Dir(dir), secret); files != nil {
		t.Errorf("it is still in %q", files)
	}
	later := Write{Meta, "later", []byte("v")}
	must(t, errors.Join(c.Commit(later), c.Close()))
	wantStored(t, opened(t, dir), append(after, later)...)
}

func TestInterruptedScrubIsFinishedOrDropped(t *testing.T) {
	value := func(text string) Write { return Write{Meta, "k", []byte(text)} }
	original, scrubbed := closedWith(t, value("original")), closedWith(t, value("scrubbed"))
	for name, test := range map[string]struct {
		dirs map[string]string
		want Write
	}{
		"while copying":         {map[string]string{"": original, ".new": t.TempDir()}, value("original")},
		"between the renames":   {map[string]string{".old": original, ".new": scrubbed}, value("scrubbed")},
		"before the removal":    {map[string]string{".old": original, "": scrubbed}, value("scrubbed")},
		"and then half deleted": {map[string]string{".old": original}, Write{Meta, "k", nil}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newDir(t)
			for suffix, from := range test.dirs {
				must(t, os.CopyFS(dir+suffix, os.DirFS(from)))
			}
			wantStored(t, opened(t, dir), test.want)
			if exists(dir+".old") || exists(dir+".new") {
				t.Error("a copy is left")
			}
		})
	}
}
