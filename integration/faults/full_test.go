//go:build linux

package faults

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

const noSpace = "no space left on device"

// A smallDisk is a tmpfs that holds one machine's project, or its home, or both.
type smallDisk struct {
	t   *testing.T
	dir string
}

func newSmallDisk(t *testing.T) smallDisk {
	needRoot(t, "to mount a tmpfs")
	d := smallDisk{t, t.TempDir()}
	rig.Check(t, syscall.Mount("tmpfs", d.dir, "tmpfs", 0, "size=48m"))
	t.Cleanup(func() { rig.Check(t, syscall.Unmount(d.dir, syscall.MNT_DETACH)) })
	return d
}

func (d smallDisk) holdNotes(m *rig.Machine) {
	m.Sh(`cp -r . "$1/shop"`, d.dir)
	m.Dir = filepath.Join(d.dir, "shop")
}

func (d smallDisk) holdCache(m *rig.Machine) { m.Home = filepath.Join(d.dir, "home") }

func (d smallDisk) fill() {
	d.t.Helper()
	wantNoSpace(d.t, os.WriteFile(filepath.Join(d.dir, "filler"), make([]byte, 49<<20), 0o600))
}

func (d smallDisk) free() { rig.Check(d.t, os.Remove(filepath.Join(d.dir, "filler"))) }

func wantNoSpace(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("got %v, want ENOSPC", err)
	}
}

// onSmallDisk returns two machines in sync and not mounted, of which the first has some parts on a small disk.
func onSmallDisk(t *testing.T, parts ...func(smallDisk, *rig.Machine)) (disk smallDisk, a, b *rig.Machine) {
	t.Parallel()
	disk, store, project := newSmallDisk(t), rig.Folder(t), rig.NewProject(t)
	a, b = project.Machine("a"), project.Machine("b")
	for _, hold := range parts {
		hold(disk, a)
	}
	a.Login(store)
	b.Login(store)
	a.WriteAll(notes{"mine.md": "mine\n", "theirs.md": "theirs\n"})
	rig.Sync(a, b)
	return disk, a, b
}

// long takes more pages than any note that it replaces.
var long = strings.Repeat("a long note\n", 2000)

func tellsOfNoSpace(s rig.Status) bool { return strings.Contains(fmt.Sprint(s.Cause, s.Held), noSpace) }

// wantRecovery waits for a mounted machine to catch up unaided, and the other to get the same.
func wantRecovery(t *testing.T, a, b *rig.Machine, files notes) {
	t.Helper()
	a.Await(files)
	a.AwaitStatus(atRest)
	rig.Sync(b)
	b.Want(files)
	wantNoDeletion(t, b)
}

func TestAFullDiskUnderTheNotesFailsSavesAndHoldsArrivals(t *testing.T) {
	disk, a, b := onSmallDisk(t, smallDisk.holdNotes)
	a.Mount()
	disk.fill()
	wantNoSpace(t, os.WriteFile(a.Path("draft.txt"), []byte(long), 0o644))
	rig.Check(t, os.Remove(a.Path("draft.txt")))
	b.WriteAll(notes{"theirs.md": long, "new.md": long})
	rig.Sync(b)
	a.AwaitStatus(func(s rig.Status) bool { return len(s.Held) == 2 && tellsOfNoSpace(s) })
	a.Want(notes{"mine.md": "mine\n", "theirs.md": "theirs\n"})

	disk.free()
	a.Write("mine.md", long)
	wantRecovery(t, a, b, notes{"mine.md": long, "theirs.md": long, "new.md": long})
}

func TestASaveThatAFullDiskCutsShortReachesNoOtherMachine(t *testing.T) {
	disk, a, b := onSmallDisk(t, smallDisk.holdNotes)
	a.Mount()
	disk.fill()
	wantNoSpace(t, os.WriteFile(a.Path("mine.md"), []byte(long), 0o644))
	wantMentions(t, a.Exits(6, "sync").String(), "mine.md", "failed part-way")
	rig.Sync(b)
	b.Want(notes{"mine.md": "mine\n", "theirs.md": "theirs\n"})

	disk.free()
	a.Write("mine.md", long)
	wantRecovery(t, a, b, notes{"mine.md": long, "theirs.md": "theirs\n"})
}

func TestASaveThatIsCutShortStaysHeldThoughTheCacheHadNoRoomToSaySo(t *testing.T) {
	for name, end := range map[string]func(*rig.Machine){"Killed": (*rig.Machine).Kill, "Unmounted": func(m *rig.Machine) { m.Unmount() }} {
		t.Run(name, func(t *testing.T) {
			disk, a, b := onSmallDisk(t, smallDisk.holdNotes, smallDisk.holdCache)
			a.Mount()
			disk.fill()
			wantNoSpace(t, os.WriteFile(a.Path("mine.md"), []byte(long), 0o644))
			end(a)
			disk.free()
			a.Mount()
			wantMentions(t, a.Exits(6, "sync").String(), "mine.md", "failed part-way")
			rig.Sync(b)
			b.Want(notes{"mine.md": "mine\n", "theirs.md": "theirs\n"})

			a.Write("mine.md", long)
			wantRecovery(t, a, b, notes{"mine.md": long, "theirs.md": "theirs\n"})
		})
	}
}

func TestAFullDiskUnderTheCacheFailsNoSave(t *testing.T) {
	disk, a, b := onSmallDisk(t, smallDisk.holdCache)
	a.Mount()
	disk.fill()
	a.WriteAll(notes{"mine.md": long, "new.md": long})
	b.Write("theirs.md", long)
	rig.Sync(b)
	a.AwaitStatus(tellsOfNoSpace)
	wantMentions(t, a.Exits(1, "sync").Stderr, noSpace)
	wantMentions(t, a.Exits(1, "restore", "mine.md").Stderr, noSpace)
	wantMentions(t, a.Must("index"), "mine.md", "theirs.md")
	a.Want(notes{"mine.md": long, "new.md": long, "theirs.md": "theirs\n"})

	disk.free()
	wantRecovery(t, a, b, notes{"mine.md": long, "new.md": long, "theirs.md": long})
}

func TestMoreSavesThanOneCommitHoldsWaitForRoomInTheCache(t *testing.T) {
	disk, a, b := onSmallDisk(t, smallDisk.holdCache)
	a.Mount()
	disk.fill()
	files := rig.Generate(300)
	a.WriteAll(files)
	a.AwaitStatus(tellsOfNoSpace)

	disk.free()
	files["mine.md"], files["theirs.md"] = "mine\n", "theirs\n"
	wantRecovery(t, a, b, files)
}

func TestAMountEndsOnAFullDiskAndStartsOnceThereIsRoom(t *testing.T) {
	for name, end := range map[string]func(*rig.Machine){"Killed": (*rig.Machine).Kill, "Unmounted": func(m *rig.Machine) { m.Unmount() }} {
		t.Run(name, func(t *testing.T) {
			disk, a, b := onSmallDisk(t, smallDisk.holdNotes, smallDisk.holdCache)
			a.Mount()
			disk.fill()
			rig.Check(t, appendLine(a.Path("mine.md"), "fits in the last page\n"))
			files := notes{"mine.md": "mine\nfits in the last page\n", "theirs.md": "theirs\n"}
			a.AwaitStatus(tellsOfNoSpace)
			end(a)
			wantMentions(t, a.Exits(1, "mount").Stderr, noSpace)
			wantMentions(t, a.Exits(1, "sync").Stderr, noSpace)
			a.Want(files)

			disk.free()
			a.Mount()
			wantRecovery(t, a, b, files)
		})
	}
}

func TestAFullDiskUnderTheStoreOnlyDelaysThePush(t *testing.T) {
	t.Parallel()
	disk := newSmallDisk(t)
	a, b := rig.Pair(t, rig.Store{URL: "file://" + filepath.Join(disk.dir, "store")})
	rig.Sync(a)
	a.Mount()
	disk.fill()
	a.Write("mine.md", long)
	a.AwaitStatus(func(s rig.Status) bool { return s.Pending == 1 && tellsOfNoSpace(s) })

	disk.free()
	wantRecovery(t, a, b, notes{"mine.md": long})
}
