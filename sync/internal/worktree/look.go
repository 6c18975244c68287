package worktree

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// Fresh is how long after a write another may still get the same timestamps, on a disk that keeps
// fractions of a second.
const Fresh = 25 * time.Millisecond

const freshOnCoarseDisk = 2 * time.Second

// A sighting is what a path holds now. Its body is zero if there is certainly no such file.
type sighting struct {
	history.Baseline
	text []byte // unless the Stat alone showed it to be unchanged
}

// look finds what is at a path, reading the file only if it may differ from known. Trouble in reading
// is an error, and never an absence.
func (f *Files) look(file string, known history.Baseline) (sighting, error) {
	s := sighting{Baseline: history.Baseline{Path: file, Rev: known.Rev}}
	now := f.now()
	stat, err := f.dir.Stat(file)
	if err == nil && stat.Mode&fs.ModeSymlink != 0 {
		err = disk.ErrSymlink
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENAMETOOLONG),
		errors.Is(err, disk.ErrSymlink) && !known.Exists():
		return s, nil
	case err != nil:
		return s, err
	case !f.folderSpelledSo(file): // renaming it leaves the file's Stat as it was
		return s, nil
	case known.Exists() && known.Sure && stat == known.Stat && known.Path == file:
		s.Body, s.Stat, s.Sure = known.Body, stat, true
		return s, nil
	case !stat.Mode.IsRegular() || stat != known.Stat && !f.spelledSo(file, stat):
		return s, nil
	}
	s.text, s.Stat, err = f.dir.Read(file, note.MaxSize)
	if err != nil {
		return s, err
	}
	s.Body, s.Sure = note.Sum(s.text), settledBy(s.Stat, now)
	return s, nil
}

func settledBy(stat disk.Stat, now time.Time) bool {
	fresh := Fresh
	if stat.Ctime%int64(time.Second) == 0 {
		fresh = freshOnCoarseDisk
	}
	return now.Sub(time.Unix(0, stat.Ctime)).Abs() > fresh
}

// spelledSo reports whether a file really has this name. A disk that folds case also answers to others,
// and each of those is another note.
func (f *Files) spelledSo(file string, stat disk.Stat) bool {
	folder, name := path.Dir(file), path.Base(file)
	other := otherCase(name)
	if f.keepsCase[folder] || other == name {
		return true
	}
	if twin, err := f.dir.Stat(path.Join(folder, other)); err != nil || twin.Inode != stat.Inode {
		// Only an ASCII letter tells, and only while the file itself is still there.
		if again, _ := f.dir.Stat(file); errors.Is(err, fs.ErrNotExist) && again == stat && strings.ContainsFunc(name, isASCIILetter) {
			f.keepsCase[folder] = true
		}
		return true
	}
	entries, err := f.dir.List(folder)
	return err != nil || slices.ContainsFunc(entries, func(e disk.Entry) bool {
		return note.NameOf(e.Name) == note.NameOf(name)
	})
}

// folderSpelledSo is spelledSo for those of a file's folders that exist.
func (f *Files) folderSpelledSo(file string) bool {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if f.keepsCase[path.Dir(folder)] {
			continue
		}
		if stat, err := f.dir.Stat(folder); err == nil && !f.spelledSo(folder, stat) {
			return false
		}
	}
	return true
}

// otherCase changes one ASCII letter if there is any, since disks differ in how they fold the rest.
func otherCase(name string) string {
	if i := strings.LastIndexFunc(name, isASCIILetter); i >= 0 {
		return name[:i] + string(name[i]^('a'-'A')) + name[i+1:]
	}
	if lower := strings.ToLower(name); lower != name {
		return lower
	}
	return strings.ToUpper(name)
}

func isASCIILetter(c rune) bool { return c <= unicode.MaxASCII && unicode.IsLetter(c) }

// extends reports whether the file is the known text with more after it.
func (s sighting) extends(known history.Baseline) bool {
	size := known.Stat.Size
	if !known.Exists() || size == 0 {
		return bytes.HasSuffix(s.text, []byte("\n"))
	}
	return size < int64(len(s.text)) && note.Sum(s.text[:size]) == known.Body
}
