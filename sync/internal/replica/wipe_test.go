package replica

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/settle"
)

// losings are the ways to lose one note.
var losings = map[string]func(b bench, file string){
	"RemovedThroughTheMount": func(b bench, file string) {
		b.ok(b.Do(settle.Op{Kind: settle.Unlink, Path: file}, func() error { return os.Remove(filepath.Join(b.root, file)) }))
	},
	"RemovedUnseen": func(b bench, file string) {
		b.ok(os.Remove(filepath.Join(b.root, file)))
		b.ok(b.Scan())
	},
	"Emptied": func(b bench, file string) {
		b.ok(b.Do(settle.Op{Kind: settle.Truncate, Path: file}, func() error { return os.Truncate(filepath.Join(b.root, file), 0) }))
	},
	"DeletedByTheTool": func(b bench, file string) {
		_, err := b.Delete(Edit{Path: file})
		b.ok(err)
	},
}

// twentyNotes returns a replica that has published them, and whose clock moves only when told to.
func twentyNotes(t *testing.T) (b bench, files []string) {
	b = newBench(t, plainDisk)
	for n := range 20 {
		files = append(files, fmt.Sprintf("%02d.md", n))
		b.save(files[n], files[n]+"\n")
	}
	*b.ahead += time.Second
	b.publish()
	*b.stopped = time.Now()
	return b, files
}

// outgoingAfter lets time pass, and returns the paths that a push would then send.
func (b bench) outgoingAfter(pause time.Duration) (paths []string) {
	*b.ahead += pause
	_, err := b.Tick()
	b.ok(err)
	out, err := b.Link().Outgoing()
	b.ok(err)
	for _, o := range out {
		paths = append(paths, o.Path)
	}
	return paths
}

func TestAPushInTheMiddleOfAWipeSendsNoneOfIt(t *testing.T) {
	for name, lose := range losings {
		t.Run(name, func(t *testing.T) {
			b, files := twentyNotes(t)
			_, err := b.Write(Edit{Path: "other.md"}, []byte("goes out\n"))
			b.ok(err)
			held := map[string]hold.Reason{}
			for _, file := range files[:12] {
				lose(b, file)
				held[file] = hold.Wipe
				if got := b.outgoingAfter(settle.Grace * 3 / 4); !slices.Equal(got, []string{"other.md"}) {
					t.Fatalf("after %s is lost, a push sends %q", file, got)
				}
			}
			b.outgoingAfter(settle.Grace)
			b.wantHeld(held)
		})
	}
}

func TestAFewLossesGoOutOneGraceAfterTheLast(t *testing.T) {
	for name, lose := range losings {
		t.Run(name, func(t *testing.T) {
			b, files := twentyNotes(t)
			for _, file := range files[:3] {
				b.outgoingAfter(settle.Grace / 2)
				lose(b, file)
			}
			if got := b.outgoingAfter(settle.Grace); !slices.Equal(got, files[:3]) {
				t.Errorf("a push sends %q, want %q", got, files[:3])
			}
		})
	}
}

func TestScratchNotesThatComeAndGoDelayNoDeletion(t *testing.T) {
	b, files := twentyNotes(t)
	remove := losings["RemovedThroughTheMount"]
	remove(b, files[0])
	b.outgoingAfter(settle.Grace / 2)
	_, err := b.Write(Edit{Path: "scratch.md"}, []byte("for a moment\n"))
	b.ok(err)
	remove(b, "scratch.md")
	if got := b.outgoingAfter(settle.Grace / 2); !slices.Contains(got, files[0]) {
		t.Errorf("a push sends %q, and not %s", got, files[0])
	}
}

func TestANoteThatKeepsGoingAndComingBackDelaysADeletionOnlyOnce(t *testing.T) {
	b, files := twentyNotes(t)
	remove := losings["RemovedThroughTheMount"]
	remove(b, files[0])
	var sent []string
	for range 3 {
		remove(b, files[1])
		sent = b.outgoingAfter(settle.Grace * 3 / 4)
		b.ok(b.Do(settle.Op{Kind: settle.Rename, Path: "new", To: files[1]}, func() error { b.save(files[1], "back\n"); return nil }))
	}
	if !slices.Contains(sent, files[0]) {
		t.Errorf("a push sends %q, and not %s", sent, files[0])
	}
}

func TestAPushInTheMiddleOfAWipeSendsNoMoveOfALostNote(t *testing.T) {
	for name, lose := range losings {
		t.Run(name, func(t *testing.T) {
			b, files := twentyNotes(t)
			for _, file := range files[:12] {
				_, err := b.Move(Edit{Path: file}, "moved-"+file)
				b.ok(err)
			}
			for _, file := range files[:12] {
				lose(b, "moved-"+file)
				sent := b.outgoingAfter(settle.Grace * 3 / 4)
				for _, old := range files {
					if slices.Contains(sent, old) != slices.Contains(sent, "moved-"+old) {
						t.Fatalf("after %s is lost, a push sends half of the move of %s: %q", file, old, sent)
					}
				}
			}
			if sent := b.outgoingAfter(settle.Grace); len(sent) > 0 {
				t.Errorf("a push sends %q", sent)
			}
		})
	}
}
