package memory

import (
	"context"
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"

	"ohmem/cmd/internal/plugin"
)

func TestTheFilesAloneGiveARangeOfANamedNote(t *testing.T) {
	dir := fstest.MapFS{"ops/keys.md": {Data: []byte("---\ntitle: Signing\n---\none\ntwo\n")}}
	files := Files{Dir: "/memory", Open: func(context.Context) (fs.FS, error) { return dir, nil }, Why: errors.New("a sandbox")}
	got, err := files.call(t.Context(), plugin.Call{Arguments: []byte(`{"action": "read", "path": "[[signing]]", "line": 4, "end_line": 4}`)})
	if want := "path: ops/keys.md\nlines: 4-4 of 5\n\none\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
