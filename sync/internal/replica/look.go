package replica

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
	"ohmem/sync/internal/note"
)

// Fresh is how long after a write another may still get the same timestamps, on a disk that keeps
// fractions of a second.
const Fresh = 25 * time.Millisecond

const freshOnCoarseDisk = 2 * time.Second

// A sighting is what a path holds now. Its body is zero if there is certainly no such file.
type sighting struct {
	baseline
	text []byte // unless the Stat alone showed it to be unchanged
}

// look finds what is at a path, reading the file only if it may differ from known. Trouble in reading
// is an error, and never an absence.
func (r *Replica) look(file string, known baseline) (sighting, error) {
	s := sighting{baseline: baseline{path: file, rev: known.rev}}
	now := r.Now()
	stat, err := r.Dir.Stat(file)
	if err == nil && stat.Mode&fs.ModeSymlink != 0 {
		err = disk.ErrSymlink
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENAMETOOLONG),
		errors.Is(err, disk.ErrSymlink) && !known.exists():
		return s, nil
	case err != nil:
		return s, err
	case !r.folderSpelledSo(file): // renaming it leaves the file's Stat as it was
		return s, nil
	case known.exists() && known.sure && stat == known.stat && known.path == file:
		s.body, s.stat, s.sure = known.body, stat, true
		return s, nil
	case !stat.Mode.IsRegular() || stat != known.stat && !r.spelledSo(file, stat):
		return s, nil
	}
	if s.text, s.stat, err = r.Dir.Read(file, note.MaxSize); err != nil {
		return s, err
	}
	s.body, s.sure = note.Sum(s.text), settledBy(s.stat, now)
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
func (r *Replica) spelledSo(file string, stat disk.Stat) bool {
	folder, name := path.Dir(file), path.Base(file)
	other := otherCase(name)
	if r.keepsCase[folder] || other == name {
		return true
	}
	if twin, err := r.Dir.Stat(path.Join(folder, other)); err != nil || twin.Inode != stat.Inode {
		// Only an ASCII letter tells, and only while the file itself is still there.
		if again, _ := r.Dir.Stat(file); errors.Is(err, fs.ErrNotExist) && again == stat && strings.ContainsFunc(name, isASCIILetter) {
			r.keepsCase[folder] = true
		}
		return true
	}
	entries, err := r.Dir.List(folder)
	return err != nil || slices.ContainsFunc(entries, func(e disk.Entry) bool {
		return note.NameOf(e.Name) == note.NameOf(name)
	})
}

// folderSpelledSo is spelledSo for those of a file's folders that exist.
func (r *Replica) folderSpelledSo(file string) bool {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if r.keepsCase[path.Dir(folder)] {
			continue
		}
		if stat, err := r.Dir.Stat(folder); err == nil && !r.spelledSo(folder, stat) {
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

// lookAtNote finds a note that was last heard of at a path. Its baseline's spelling comes first: one
// disk can hold both Unicode forms of a name, and only one of them is the note.
func (r *Replica) lookAtNote(rec *record, file string) (sighting, error) {
	if rec.file.exists() && rec.file.path != file {
		s, err := r.look(rec.file.path, rec.file)
		if err != nil || s.exists() {
			if twin, err := r.Dir.Stat(file); err == nil && twin.Inode != s.stat.Inode {
				r.unread[file] = held(file, SameName, "")
			}
			return s, err
		}
	}
	return r.look(file, rec.file)
}

// extends reports whether the file is the known text with more after it.
func (s sighting) extends(known baseline) bool {
	size := known.stat.Size
	if !known.exists() || size == 0 {
		return bytes.HasSuffix(s.text, []byte("\n"))
	}
	return size < int64(len(s.text)) && note.Sum(s.text[:size]) == known.body
}

// setBaseline records what a note's file, or one of its siblings, now is. A sibling at no revision is
// no longer one.
func (r *Replica) setBaseline(rec *record, b baseline, sibling bool) {
	old := &rec.file
	if sibling {
		if old = rec.sibling(b.path); old == nil {
			rec.siblings = append(rec.siblings, baseline{path: b.path})
			old = &rec.siblings[len(rec.siblings)-1]
		}
	}
	if *old != b {
		if old.body != b.body || old.path != b.path || old.stat != b.stat {
			r.touched[b.path] = true
		}
		*old = b
		rec.siblings = slices.DeleteFunc(rec.siblings, func(b baseline) bool { return b.rev.IsZero() })
		delete(r.owners, b.path)
		delete(r.strays, b.path)
		r.changed(rec)
	}
	if b.exists() && !b.sure {
		r.unsure[b.path] = true
	}
}
