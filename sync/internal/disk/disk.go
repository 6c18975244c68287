// Package disk reaches the memory directory through a held descriptor, so that it works beneath a
// mount and after the project is moved. It never follows a symlink, and so never leaves the directory.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

var (
	// ErrGone means that the memory directory itself was removed, which deletes no note.
	ErrGone = errors.New("the memory directory has been removed")
	// ErrSymlink means that a symlink stands where a note or one of its folders should be.
	ErrSymlink = errors.New("a symlink is in the way, and ohmem does not follow it")
	// ErrNotFolder means that a file stands where a path needs a folder. It is an fs.ErrNotExist.
	ErrNotFolder error = notFolder{}
	// ErrTooLarge means that a file was not read, because of its size.
	ErrTooLarge = errors.New("the file is too large")
	// ErrPlainRenames means that the disk can neither exchange files nor rename without overwriting, as
	// with NFS and many FUSE file systems.
	ErrPlainRenames = errors.New("this disk has only plain renames")

	errIrregular = errors.New("not a regular file")
	errOutside   = errors.New("outside the memory directory")
)

// A Stat is what tells one state of a file from another without reading it.
type Stat struct {
	Size         int64
	Inode        uint64
	Mtime, Ctime int64 // nanoseconds
	Mode         fs.FileMode
	Linked       bool // it has other names, through which it can change unseen
}

// An Entry is one row of a listing.
type Entry struct {
	Name string
	Stat Stat
}

// A Dir is an open memory directory. Paths are slash-separated and relative to it, and "" is itself.
type Dir struct{ fd int }

// Open holds the directory at path.
func Open(path string) (*Dir, error) {
	fd, err := retry(func() (int, error) { return unix.Open(path, unix.O_DIRECTORY|unix.O_CLOEXEC, 0) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return &Dir{fd}, nil
}

// Close lets go of the directory.
func (d *Dir) Close() error { return unix.Close(d.fd) }

// IsAt reports whether a path still leads to the directory. If it cannot tell, it says that it does.
func (d *Dir) IsAt(path string) bool {
	var held, named unix.Stat_t
	if err := errors.Join(unix.Fstat(d.fd, &held), unix.Stat(path, &named)); err != nil {
		return !errors.Is(err, unix.ENOENT)
	}
	return held.Dev == named.Dev && held.Ino == named.Ino
}

// Stat describes a file. The error is fs.ErrNotExist only when there is certainly none.
func (d *Dir) Stat(file string) (Stat, error) {
	var st unix.Stat_t
	err := d.at("stat", file, func(folder int, name string) error {
		return unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	})
	return statOf(&st), err
}

// StatOpen describes an open file.
func StatOpen(fd int) (Stat, error) {
	var st unix.Stat_t
	err := unix.Fstat(fd, &st)
	return statOf(&st), err
}

// List describes what a folder holds, in any order. An entry that cannot be described has no Stat.
func (d *Dir) List(folder string) ([]Entry, error) {
	dir, err := d.peek(folder, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	if len(names) == 0 && d.gone() {
		return nil, ErrGone
	}
	entries, fd := make([]Entry, len(names)), int(dir.Fd())
	for i, name := range names {
		var st unix.Stat_t
		if entries[i].Name = name; unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) == nil {
			entries[i].Stat = statOf(&st)
		}
	}
	return entries, err
}

// Read returns the bytes of a regular file, and its Stat from before they were read.
func (d *Dir) Read(file string, limit int64) ([]byte, Stat, error) {
	f, err := d.peek(file, unix.O_NONBLOCK)
	if err != nil {
		return nil, Stat{}, err
	}
	defer f.Close()
	stat, err := StatOpen(int(f.Fd()))
	switch {
	case err != nil:
		return nil, stat, err
	case !stat.Mode.IsRegular(): // a pipe would pass for an emptied note
		return nil, stat, &fs.PathError{Op: "read", Path: file, Err: errIrregular}
	case stat.Size > limit:
		return nil, stat, ErrTooLarge
	}
	body := make([]byte, stat.Size)
	n, err := io.ReadFull(f, body)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // it has shrunk, as the next Stat will show
	}
	return body[:n], stat, err
}

// peek opens a file to read without changing its access time, as only its owner may.
func (d *Dir) peek(file string, flags int) (*os.File, error) {
	f, err := d.open(file, flags|keepAccessTime, 0)
	if errors.Is(err, unix.EPERM) {
		return d.open(file, flags, 0)
	}
	return f, err
}

func (d *Dir) open(file string, flags int, mode fs.FileMode) (f *os.File, err error) {
	err = d.at("open", file, func(folder int, name string) error {
		fd, err := openAt(folder, name, flags, mode)
		if err == nil {
			f = os.NewFile(uintptr(fd), file)
		}
		return err
	})
	return f, err
}

// at runs act on the last part of a path, in the folder that holds it.
func (d *Dir) at(op, file string, act func(folder int, name string) error) error {
	err := descend(d.fd, path.Clean(file), act)
	if errors.Is(err, unix.ENOENT) && d.gone() {
		return ErrGone
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: file, Err: err}
	}
	return nil
}

func descend(folder int, file string, act func(folder int, name string) error) error {
	name, rest, deeper := strings.Cut(file, "/")
	if name == "" || name == ".." {
		return errOutside
	}
	if !deeper {
		_, err := retry(func() (int, error) { return 0, act(folder, name) })
		return err
	}
	next, err := openAt(folder, name, unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer unix.Close(next)
	return descend(next, rest, act)
}

func openAt(folder int, name string, flags int, mode fs.FileMode) (int, error) {
	fd, err := retry(func() (int, error) {
		return unix.Openat(folder, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(mode))
	})
	if !errors.Is(err, unix.ELOOP) && !errors.Is(err, unix.ENOTDIR) {
		return fd, err
	}
	var st unix.Stat_t
	if unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW) == nil && st.Mode&unix.S_IFMT == unix.S_IFLNK {
		return fd, ErrSymlink
	}
	return fd, ErrNotFolder
}

type notFolder struct{}

func (notFolder) Error() string        { return "a file stands where its folder should be" }
func (notFolder) Is(target error) bool { return target == fs.ErrNotExist }

func (d *Dir) gone() bool {
	var st unix.Stat_t
	return unix.Fstat(d.fd, &st) == nil && st.Nlink == 0
}

func statOf(st *unix.Stat_t) Stat {
	mode := fs.FileMode(st.Mode).Perm()
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Stat{st.Size, st.Ino, st.Mtim.Nano(), st.Ctim.Nano(), mode, st.Nlink > 1}
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
