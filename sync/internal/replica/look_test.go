package replica

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/worktree"
)

// A foldingDisk answers to a name in any case, and keeps the case that it was made in, as on macOS.
type foldingDisk struct{ *disk.Dir }

func foldCase(d *disk.Dir) worktree.Dir { return foldingDisk{d} }

func (d foldingDisk) real(file string) string {
	if file == "." || file == "" {
		return file
	}
	folder, name := d.real(path.Dir(file)), path.Base(file)
	entries, _ := d.Dir.List(folder)
	if i := slices.IndexFunc(entries, func(e disk.Entry) bool { return strings.EqualFold(e.Name, name) }); i >= 0 {
		name = entries[i].Name
	}
	return path.Join(folder, name)
}

func (d foldingDisk) List(folder string) ([]disk.Entry, error) { return d.Dir.List(d.real(folder)) }
func (d foldingDisk) Stat(file string) (disk.Stat, error)      { return d.Dir.Stat(d.real(file)) }
func (d foldingDisk) Move(from, to string) error               { return d.Dir.Move(d.real(from), d.real(to)) }
func (d foldingDisk) Exchange(a, b string) error               { return d.Dir.Exchange(d.real(a), d.real(b)) }
func (d foldingDisk) Remove(file string) error                 { return d.Dir.Remove(d.real(file)) }
func (d foldingDisk) RemoveFolder(folder string) error         { return d.Dir.RemoveFolder(d.real(folder)) }

func (d foldingDisk) Read(file string, limit int64) ([]byte, disk.Stat, error) {
	return d.Dir.Read(d.real(file), limit)
}

func (d foldingDisk) Create(file string, body []byte, like disk.Stat) error {
	return d.Dir.Create(d.real(file), body, like)
}

func TestANameThatAFoldingDiskHasInAnotherCaseIsHeld(t *testing.T) {
	for name, c := range map[string]struct{ first, second string }{
		"OfTheNote":      {"Plan.md", "plan.md"},
		"OfItsFolder":    {"People/ada.md", "people/ada.md"},
		"OfItsNeighbour": {"People/ada.md", "people/bob.md"},
		"InCyrillic":     {"Люди/ada.md", "люди/bob.md"},
	} {
		t.Run(name, func(t *testing.T) {
			linux, mac := newBench(t, plainDisk), newBench(t, foldCase)
			linux.save(c.first, "first\n")
			linux.wantPublished(mac, c.first)
			linux.save(c.second, "second\n")
			linux.wantPublished(mac, c.second)
			mac.wantPublished(linux)
			mac.wantHeld(map[string]hold.Reason{c.second: hold.Unwritable})
			mac.wantFile(c.first, "first\n")

			linux.ok(os.Rename(filepath.Join(linux.root, c.second), filepath.Join(linux.root, "other.md")))
			linux.publish(mac)
			mac.wantPublished(linux)
			mac.wantHeld(nil)
			mac.wantFile(c.first, "first\n")
			mac.wantFile("other.md", "second\n")
		})
	}
}

func TestAChangeOfCaseIsAMoveToAndFromAFoldingDisk(t *testing.T) {
	for name, c := range map[string]struct{ before, after, from, to string }{
		"OfTheNote":   {"Plan.md", "plan.md", "Plan.md", "plan.md"},
		"OfItsFolder": {"People/ada.md", "people/ada.md", "People", "people"},
	} {
		for where, disks := range map[string][2]func(*disk.Dir) worktree.Dir{"Here": {foldCase, plainDisk}, "Elsewhere": {plainDisk, foldCase}} {
			t.Run(name+where, func(t *testing.T) {
				a, b := newBench(t, disks[0]), newBench(t, disks[1])
				a.save(c.before, "text\n")
				a.publish(b)
				a.ok(os.Rename(filepath.Join(a.root, c.from), filepath.Join(a.root, c.to)))
				a.wantPublished(b, c.before, c.after)
				b.ok(b.Link().CheckOut(true))
				b.wantPublished(a)
				b.wantHeld(nil)
				b.wantFile(c.after, "text\n")
				if notes := b.Notes(); len(notes) != 1 {
					t.Errorf("the notes are %+v", notes)
				}
			})
		}
	}
}
