//go:build linux

package fs

import (
	"cmp"
	"hash/maphash"
	"iter"
	"path"
	"strconv"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// A file is an open descriptor.
type file int

// open opens a path below the folder f, or f itself for "". It follows no symlink.
func (f file) open(name string, flags int, mode uint32) (file, error) {
	fd, err := unix.Openat2(int(f), cmp.Or(name, "."), &unix.OpenHow{
		Flags:   uint64(flags | unix.O_NOFOLLOW | unix.O_CLOEXEC),
		Mode:    uint64(mode),
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
	return file(fd), err
}

// reopen opens the same file again, even if it has no name.
func (f file) reopen(flags int) (file, error) {
	fd, err := unix.Open(f.link(), flags|unix.O_CLOEXEC, 0)
	return file(fd), err
}

// link is a path to f itself, for the calls that take no descriptor.
func (f file) link() string { return "/proc/self/fd/" + strconv.Itoa(int(f)) }

func (f file) close() { _ = unix.Close(int(f)) }

// within runs act on the folder that holds a path, and the path's last part.
func (f file) within(name string, act func(dir int, base string) error) error {
	dir, err := f.open(path.Dir(name), unix.O_PATH|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer dir.close()
	return act(int(dir), path.Base(name))
}

func (f file) attr() (attr fuse.Attr, err error) {
	var st syscall.Stat_t
	err = syscall.Fstat(int(f), &st)
	attr.FromStat(&st)
	return attr, err
}

// An identity tells files apart even when one is given the inode number of another just removed.
type identity struct {
	dev, ino uint64
	handle   uint64 // a hash of the disk's file handle, which holds the inode's generation
	kind     uint32
}

type info struct {
	identity
	attr fuse.Attr
	text string // a symlink's, which never changes
}

var handleSeed = maphash.MakeSeed()

func (f file) info() (info, error) {
	var st syscall.Stat_t
	if err := syscall.Fstat(int(f), &st); err != nil {
		return info{}, err
	}
	i := info{identity: identity{dev: st.Dev, ino: st.Ino, kind: st.Mode & unix.S_IFMT}}
	i.attr.FromStat(&st)
	if h, _, err := unix.NameToHandleAt(int(f), "", unix.AT_EMPTY_PATH); err == nil {
		i.handle = maphash.Bytes(handleSeed, h.Bytes())
	}
	if i.kind != unix.S_IFLNK {
		return i, nil
	}
	buf := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(int(f), "", buf)
	i.text = string(buf[:max(n, 0)])
	return i, err
}

func (f file) infoAt(name string) (info, error) {
	at, err := f.open(name, unix.O_PATH, 0)
	if err != nil {
		return info{}, err
	}
	defer at.close()
	return at.info()
}

// A stamp changes when a file does. That of a missing file is zero, and that of a folder ignores its contents.
type stamp struct {
	ino, size, mtime, ctime uint64
	mtimeNs, ctimeNs, mode  uint32
}

func stampOf(a fuse.Attr) stamp {
	if a.IsDir() {
		return stamp{ino: a.Ino, mode: a.Mode}
	}
	return stamp{a.Ino, a.Size, a.Mtime, a.Ctime, a.Mtimensec, a.Ctimensec, a.Mode}
}

// entries yields what the open folder f holds from its present offset on.
func (f file) entries() iter.Seq2[fuse.DirEntry, error] {
	return func(yield func(fuse.DirEntry, error) bool) {
		buf := make([]byte, 8<<10)
		for {
			n, err := unix.Getdents(int(f), buf)
			if err != nil {
				yield(fuse.DirEntry{}, err)
			}
			if n <= 0 {
				return
			}
			for rest := buf[:n]; len(rest) > 0; {
				var e fuse.DirEntry
				rest = rest[e.Parse(rest):]
				if !yield(e, nil) {
					return
				}
			}
		}
	}
}

// walk calls enter for each readable folder from name down, before listing it, and visit for all else.
func (f file) walk(name string, enter func(string, file), visit func(dir string, e fuse.DirEntry)) {
	dir, err := f.open(name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return
	}
	defer dir.close()
	enter(name, dir)
	for e, err := range dir.entries() {
		if err != nil || isDots(e.Name) {
			continue
		}
		if e.Mode != unix.S_IFDIR {
			visit(name, e)
		}
		if e.Mode == unix.S_IFDIR || e.Mode == 0 { // not every disk lists types
			f.walk(join(name, e.Name), enter, visit)
		}
	}
}

func isDots(name string) bool { return name == "." || name == ".." }

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// namesOf searches the folder f for the hard links of some inodes.
func (f file) namesOf(inodes map[uint64]bool) (names []string) {
	f.walk("", func(string, file) {}, func(dir string, e fuse.DirEntry) {
		if inodes[e.Ino] {
			names = append(names, join(dir, e.Name))
		}
	})
	return names
}
