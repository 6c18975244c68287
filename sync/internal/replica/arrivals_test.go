package replica

import (
	"os"
	"path/filepath"
	"testing"

	"ohmem/sync/internal/manifest"
)

// supply is a push and the start of a pull: every text comes in, and the pull's own check-out is yet to run.
func (b bench) supply(to bench) {
	b.settle()
	out, err := b.Link().Outgoing()
	b.ok(err)
	var entries []manifest.Entry
	for _, o := range out {
		entries = append(entries, o.Entry)
	}
	_, err = to.Link().Ingest(entries)
	b.ok(err)
	for _, rev := range to.Link().Wanted() {
		body, _ := b.Link().Body(rev)
		b.ok(to.Link().Supply(rev, body))
	}
}

func (b bench) wantFiles(pattern string, want int) {
	b.t.Helper()
	if files, _ := filepath.Glob(filepath.Join(b.root, pattern)); len(files) != want {
		b.t.Errorf("%d files match %s, want %d", len(files), pattern, want)
	}
}

func TestNewNotesAreWrittenBeforeThePullEnds(t *testing.T) {
	here, there := newBench(t, plainDisk), newBench(t, plainDisk)
	for _, name := range numbered(0, batchSize+5) {
		there.save(name, name)
	}
	there.supply(here)
	here.wantFiles("*.md", batchSize)
	here.ok(here.Link().CheckOut(false))
	here.wantFiles("*.md", batchSize+5)
}

func TestMovedNotesAreNeverUnderBothNames(t *testing.T) {
	here, there := newBench(t, plainDisk), newBench(t, plainDisk)
	for _, name := range numbered(0, batchSize+5) {
		there.save("old/"+name, name)
	}
	there.publish(here)
	there.ok(os.Rename(there.root+"/old", there.root+"/new"))
	there.supply(here)
	here.wantFiles("new/*.md", 0)
	here.ok(here.Link().CheckOut(false))
	here.wantFiles("new/*.md", batchSize+5)
	here.wantFiles("old/*.md", 0)
}
