package replica

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"ohmem/sync/internal/settle"
)

func TestWritingANoteAgainBringsBackOnlyTextThatItsWriterJustDeletedUnseen(t *testing.T) {
	editor, other := settle.Process{PID: 1}, settle.Process{PID: 2}
	for name, c := range map[string]struct {
		reread  bool
		pause   time.Duration
		writer  settle.Process
		sibling string
	}{
		"ASlowSave":          {pause: slowestSave / 2, writer: editor, sibling: "newer\n"},
		"MuchLater":          {pause: slowestSave * 2, writer: editor},
		"ByAnotherProcess":   {writer: other},
		"HavingReadTheNewer": {reread: true, writer: editor},
	} {
		t.Run(name, func(t *testing.T) {
			b, files := twentyNotes(t)
			file := files[0]
			read := func() {
				b.ok(b.Do(settle.Op{Kind: settle.Read, Path: file, By: editor}, func() error { return nil }))
			}
			replace := func(by settle.Process, text string) {
				b.ok(b.Do(settle.Op{Kind: settle.Rename, Path: "new", To: file, By: by}, func() error { b.save(file, text); return nil }))
			}
			read()
			if replace(other, "newer\n"); c.reread {
				read()
			}
			b.ok(b.Do(settle.Op{Kind: settle.Unlink, Path: file, By: editor}, func() error { return os.Remove(filepath.Join(b.root, file)) }))
			b.outgoingAfter(settle.Grace)
			b.outgoingAfter(c.pause)
			replace(c.writer, "mine\n")
			b.settle()
			for path, want := range map[string]string{file: "mine\n", "00.conflict.md": c.sibling} {
				if got, _ := os.ReadFile(filepath.Join(b.root, path)); string(got) != want {
					t.Errorf("%s has %q, want %q", path, got, want)
				}
			}
		})
	}
}
