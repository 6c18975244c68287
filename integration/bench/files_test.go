//go:build linux

package bench

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

// BenchmarkFiles times file operations with warm caches. They are bare system calls, because package
// os adds others that cost a FUSE mount more than they cost the disk.
func BenchmarkFiles(b *testing.B) {
	notes := corpus(b, sized(1000))
	ours, disk, bindfs, gocryptfs := rig.NewProject(b).Machine("first"), plain(b), mountBindfs(b), mountGocryptfs(b)
	for _, m := range []*rig.Machine{ours, disk, bindfs, gocryptfs} {
		fill(b, m.Path(""), notes)
	}
	ours.Mount()
	least := mountFloor(b, notes)
	names, all := notes.Names(), count(len(notes))+" notes"
	some := names[:min(len(names), 100)]
	save := func(dir, name string) error { return saveDurably(dir, name, notes[name]) }
	for _, c := range []struct {
		work  string
		step  func(dir, name string) error
		names []string
		peer  string
		on    *rig.Machine
		ratio float64
	}{
		{"open, read and close " + all, read, names, "bindfs", bindfs, 0.5},
		{"open, read and close " + all, read, names, floor, least, 0},
		{"open, read and close " + all, read, names, "the disk", disk, 0},
		{"`stat` " + all, stat, names, "the disk", disk, 1.5},
		{"list " + all, list, []string{""}, "the disk", disk, 1.5},
		{fmt.Sprintf("save %d notes with fsync", len(some)), save, some, "gocryptfs", gocryptfs, 1},
		{fmt.Sprintf("save %d notes with fsync", len(some)), save, some, floor, least, 0},
		{fmt.Sprintf("save %d notes with fsync", len(some)), save, some, "the disk", disk, 0},
	} {
		pass := func(m *rig.Machine) figure {
			dir := m.Path("")
			return timed(func() {
				for _, name := range c.names {
					if err := c.step(dir, name); err != nil {
						b.Fatalf("%s in %s: %v", name, dir, err)
					}
				}
			})
		}
		var here, there sample
		for range 15 {
			here.add(pass(ours))
			there.add(pass(c.on))
		}
		report(b, row{work: c.work, ours: here.median(), peer: c.peer, theirs: there.median(), ratio: c.ratio})
	}
	reportThreads(b, ours, all)
}

func reportThreads(b *testing.B, m *rig.Machine, notes string) {
	rig.Need(b, "rg")
	var one, four sample
	for range 15 {
		one.add(run(b, m.Command("rg", "--threads", "1", "--count", "memory", m.Path(""))))
		four.add(run(b, m.Command("rg", "--threads", "4", "--count", "memory", m.Path(""))))
	}
	report(b, row{work: "`rg` with four threads over " + notes, ours: four.median(), peer: "ohmem, one thread", theirs: one.median()})
}

var readBuffer [64 << 10]byte

func read(dir, name string) error {
	fd, err := unix.Open(dir+"/"+name, unix.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for n := 1; n > 0; {
		n, err = unix.Read(fd, readBuffer[:])
	}
	return err
}

func stat(dir, name string) error { return unix.Stat(dir+"/"+name, &unix.Stat_t{}) }

func list(dir, _ string) error {
	return filepath.WalkDir(dir, func(_ string, _ fs.DirEntry, err error) error { return err })
}

// saveDurably changes the text each time, since a save of equal bytes makes no revision.
func saveDurably(dir, name, text string) error {
	fd, err := unix.Open(dir+"/"+name, unix.O_WRONLY|unix.O_TRUNC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, fmt.Appendln([]byte(text), time.Now().UnixNano())); err != nil {
		return err
	}
	return unix.Fsync(fd)
}
