package sim

import (
	"io/fs"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
)

// stampStep is how coarse timestamps are, so that two quick saves of one size can share a Stat.
const stampStep = 4 * time.Millisecond

type inode struct {
	number        uint64
	data, durable string
	born, changed int64
	open          bool // for writing
	settled       bool // it was a note when the folder was last at rest
	known         bool // ohmem has written it, or read it whole
	edited        bool // in place, by the user
	foreign       bool // named like a sibling, but not one that the present cache knows
}

func (n *inode) stat() disk.Stat {
	return disk.Stat{Size: int64(len(n.data)), Inode: n.number, Mtime: n.changed, Ctime: n.changed, Mode: 0o644}
}

type names map[string]*inode

// A folder is a memory directory on a journalling disk. Changes of names reach the disk in order, and
// each file's data at any time. Its subfolders exist while they hold a file.
type folder struct {
	names
	journal []names          // every state that a power cut could leave, but the present
	stamps  map[uint64]int64 // by number: when the last file that had it was changed
	writing *inode           // the last to be opened, which keeps its number while it is open
	looks   atomic.Int64     // how often ohmem has examined it; it lists folders side by side
	now     func() time.Time
}

func newFolder(now func() time.Time) *folder {
	return &folder{names: names{}, stamps: map[uint64]int64{}, now: now}
}

func (f *folder) stamp() int64 { return f.now().Truncate(stampStep).UnixNano() + 1 }

func (f *folder) paths() []string { return slices.Sorted(maps.Keys(f.names)) }

func (f *folder) write(n *inode, data string) {
	n.data, n.changed = data, f.stamp()
	f.stamps[n.number] = n.changed
}

// rename gives each path the file that follows it, or none, at a stroke.
func (f *folder) rename(changes names) {
	f.journal = append(f.journal, maps.Clone(f.names))
	for path, n := range changes {
		if n == nil {
			delete(f.names, path)
		} else {
			f.names[path] = n
			f.write(n, n.data)
		}
	}
}

// freeNumber returns the lowest inode number that no file has, as ext4 does.
func (f *folder) freeNumber() uint64 {
	taken := uint64(1)
	for _, n := range f.names {
		taken |= 1 << n.number
	}
	if f.writing != nil && f.writing.open {
		taken |= 1 << f.writing.number
	}
	return uint64(bits.TrailingZeros64(^taken))
}

func (f *folder) create(path string) *inode {
	n := &inode{number: f.freeNumber(), born: f.stamp()}
	f.rename(names{path: n})
	return n
}

func (f *folder) sync(paths ...string) {
	for _, path := range paths {
		if f.journal = nil; f.names[path] != nil {
			f.names[path].durable = f.names[path].data
		}
	}
}

// dropUnknown makes durable the removal of notes that came and went unseen, for which ohmem cannot answer.
// One that an editor has moved aside has gone too.
func (f *folder) dropUnknown() {
	present := map[*inode]bool{}
	for path, n := range f.names {
		present[n] = note.IsMarkdown(path)
	}
	for _, state := range f.journal {
		maps.DeleteFunc(state, func(path string, n *inode) bool { return note.IsMarkdown(path) && !n.known && !present[n] })
	}
}

// cut loses what was not synced, but for the part that is spared.
func (f *folder) cut(spared manner) {
	if states := append(f.journal, f.names); spared == halfway {
		f.names = states[len(states)/2]
	} else if spared != keepNames {
		f.names = states[0]
	}
	for _, n := range f.names {
		if n.open = false; spared != keepData && spared != halfway && n.data != n.durable {
			f.write(n, n.durable)
		}
	}
	f.sync(append(f.paths(), "")...)
}

// copyFrom copies a whole disk, on which each file keeps its inode.
func (f *folder) copyFrom(other *folder) {
	for path, n := range other.names {
		twin := *n
		f.names[path] = &twin
		f.write(&twin, n.data)
		f.sync(path)
	}
}

// A dir is a folder as one process reaches it.
type dir struct {
	*folder
	p *process
}

func (d dir) List(parent string) (entries []disk.Entry, _ error) {
	d.looks.Add(1)
	if parent != "" {
		parent += "/"
	}
	for _, path := range d.paths() {
		if rest, ok := strings.CutPrefix(path, parent); ok {
			name, _, _ := strings.Cut(rest, "/")
			stat, _ := d.Stat(parent + name)
			entries = append(entries, disk.Entry{Name: name, Stat: stat})
		}
	}
	return slices.Compact(entries), d.p.alive()
}

func (d dir) Stat(file string) (disk.Stat, error) {
	d.looks.Add(1)
	if err := d.p.alive(); err != nil {
		return disk.Stat{}, err
	}
	if n := d.names[file]; n != nil {
		return n.stat(), nil
	}
	for path := range d.names {
		if note.Within(path, file) {
			return disk.Stat{Mode: fs.ModeDir}, nil
		}
	}
	return disk.Stat{}, fs.ErrNotExist
}

// Born returns when a file was created, or 0 if there is none.
func (d dir) Born(file string) int64 {
	if n := d.names[file]; n != nil && !d.p.dead {
		return n.born
	}
	return 0
}

func (d dir) Read(file string, _ int64) ([]byte, disk.Stat, error) {
	d.looks.Add(1)
	if err := d.p.reading(file); err != nil {
		return nil, disk.Stat{}, err
	}
	if n := d.names[file]; n != nil {
		n.known = n.known || !n.open
		return []byte(n.data), n.stat(), nil
	}
	return nil, disk.Stat{}, fs.ErrNotExist
}

func (d dir) Staged() ([]string, error) {
	return slices.DeleteFunc(d.paths(), func(path string) bool { return !note.IsStaged(path) }), d.p.alive()
}

func (d dir) BeingWritten(file string) bool { return d.names[file] != nil && d.names[file].open }

func (d dir) Create(file string, body []byte, _ disk.Stat) error {
	if note.IsVisible(file) {
		d.p.m.race()
	}
	if err := d.p.writing("create", file); err != nil {
		return err
	}
	if d.names[file] != nil {
		return fs.ErrExist
	}
	n := d.create(file)
	n.known = true
	if note.IsVisible(file) { // where being cut short shows
		if err := d.p.writing("fill", file); err != nil {
			return err
		}
	}
	d.write(n, string(body))
	return nil
}

func (d dir) Append(file, data string) error {
	err := d.p.writing("append", file)
	if n := d.names[file]; err == nil {
		d.write(n, n.data+data)
	}
	return err
}

func (d dir) MarkCutShort(string) error { return d.p.alive() }

func (d dir) Move(from, to string) error { return d.swap(from, to, false) }

func (d dir) Exchange(a, b string) error { return d.swap(a, b, true) }

func (d dir) swap(from, to string, taken bool) error {
	d.p.m.race()
	switch err := d.p.writing("rename", from+" "+to); {
	case err != nil:
		return err
	case d.names[from] == nil, taken && d.names[to] == nil:
		return fs.ErrNotExist
	case !taken && d.names[to] != nil:
		return fs.ErrExist
	case d.p.m.disk != plain:
		return disk.ErrPlainRenames
	}
	d.rename(names{from: d.names[to], to: d.names[from]})
	d.p.m.checkWhole(to)
	return nil
}

func (d dir) Rename(from, to string) error {
	d.p.m.race()
	if err := d.p.writing("rename", from+" "+to); err != nil {
		return err
	}
	if d.names[from] == nil {
		return fs.ErrNotExist
	}
	d.rename(names{from: nil, to: d.names[from]})
	return nil
}

func (d dir) Link(from, to string) error {
	d.p.m.race()
	switch err := d.p.writing("link", from+" "+to); {
	case err != nil:
		return err
	case d.names[to] != nil:
		return fs.ErrExist
	case d.p.m.disk == withoutLinks:
		return fs.ErrPermission
	}
	d.rename(names{to: d.names[from]})
	d.p.m.checkWhole(to)
	return nil
}

func (d dir) Remove(file string) error {
	if err := d.p.writing("remove", file); err != nil {
		return err
	}
	if d.names[file] == nil {
		return fs.ErrNotExist
	}
	d.rename(names{file: nil})
	return nil
}

func (d dir) RemoveFolder(string) error { return d.p.alive() }

func (d dir) Sync(files []string) error {
	if len(files) == 0 {
		return d.p.alive()
	}
	err := d.p.writing("sync", strings.Join(files, " "))
	if err == nil {
		d.sync(files...)
	}
	return err
}
