package disk

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"ohmem/sync/internal/note"
)

const (
	parallelSyncs = 16 // the disk's journal commits concurrent syncs together
	// Syncing the whole disk also waits for other programs' writes, and so only pays for this many files.
	manyFiles = 32
)

// Create writes a new file with the mode of like, or with the usual one if like is the zero Stat.
func (d *Dir) Create(file string, body []byte, like Stat) error {
	f, err := d.open(file, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if like != (Stat{}) {
		err = f.Chmod(like.Mode.Perm())
	}
	if err == nil {
		_, err = f.Write(body)
	}
	return errors.Join(err, f.Close())
}

// Append adds to the end of a file that is there.
func (d *Dir) Append(file, data string) error {
	f, err := d.open(file, unix.O_WRONLY|unix.O_APPEND|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(data)
	return errors.Join(err, f.Close())
}

// cutShortAt is the modification time, 1999-12-31T23:59:58Z, of a file whose save failed part-way. It is
// the one place where that can be written on a full disk, and the next write to the file removes it.
const cutShortAt = 946684798 * int64(time.Second)

// MarkCutShort leaves on a file the mark that CutShort looks for.
func (d *Dir) MarkCutShort(file string) error {
	at := unix.NsecToTimespec(cutShortAt)
	return d.at("mark", file, func(folder int, name string) error {
		return unix.UtimesNanoAt(folder, name, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// CutShort reports whether the file's last save failed part-way.
func (s Stat) CutShort() bool { return s.Mtime == cutShortAt }

// Move gives a file a name that nothing has. It makes the folders that the name needs, even if it then
// fails with ErrPlainRenames.
func (d *Dir) Move(from, to string) error {
	err := d.rename(from, to, renameNoReplace)
	if folder := path.Dir(to); errors.Is(err, unix.ENOENT) && folder != "." {
		if err = d.makeFolder(folder); err == nil {
			err = d.rename(from, to, renameNoReplace)
		}
	}
	return err
}

// Exchange swaps two files at a stroke, so that neither is ever missing or overwritten. Some disks
// answer ErrPlainRenames.
func (d *Dir) Exchange(a, b string) error { return d.rename(a, b, renameExchange) }

// Rename works on every disk, and overwrites whatever has the new name.
func (d *Dir) Rename(from, to string) error { return d.between(from, to, unix.Renameat) }

// Link gives a file a second name, which nothing may have.
func (d *Dir) Link(from, to string) error {
	return d.between(from, to, func(fromFolder int, fromName string, toFolder int, toName string) error {
		return unix.Linkat(fromFolder, fromName, toFolder, toName, 0)
	})
}

// Remove removes a file.
func (d *Dir) Remove(file string) error {
	return d.at("remove", file, func(folder int, name string) error { return unix.Unlinkat(folder, name, 0) })
}

// RemoveFolder removes a folder if it is empty.
func (d *Dir) RemoveFolder(folder string) error {
	return d.at("remove", folder, func(parent int, name string) error {
		return unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
	})
}

// Sync makes files durable, and their names, or the absence of them.
func (d *Dir) Sync(files []string) error {
	all := map[string]bool{}
	for _, file := range files {
		for ; !all[file]; file = path.Dir(file) {
			all[file] = true
		}
	}
	if len(all) >= manyFiles && d.syncDisk() {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(parallelSyncs)
	for file := range all {
		group.Go(d.syncer(file))
	}
	return group.Wait()
}

func (d *Dir) syncer(file string) func() error {
	return func() error {
		f, err := d.open(file, unix.O_NONBLOCK, 0)
		if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM) {
			return err
		}
		if err != nil {
			return nil // gone or changed since, which is for the next capture to find
		}
		defer f.Close()
		if err := f.Sync(); !errors.Is(err, unix.EINVAL) {
			return err
		}
		return nil
	}
}

func (d *Dir) rename(from, to string, flags uint) error {
	return d.between(from, to, func(fromFolder int, fromName string, toFolder int, toName string) error {
		err := renameAt(fromFolder, fromName, toFolder, toName, flags)
		// EINVAL is also how a disk refuses a name, as it will do again without the flags.
		if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
			return ErrPlainRenames
		}
		return err
	})
}

// between is at for two paths.
func (d *Dir) between(from, to string, act func(fromFolder int, fromName string, toFolder int, toName string) error) error {
	return d.at("write", to, func(toFolder int, toName string) error {
		return descend(d.fd, from, func(fromFolder int, fromName string) error { return act(fromFolder, fromName, toFolder, toName) })
	})
}

func (d *Dir) makeFolder(folder string) error {
	if parent := path.Dir(folder); parent != "." {
		if err := d.makeFolder(parent); err != nil {
			return err
		}
	}
	err := d.at("make", folder, func(parent int, name string) error { return unix.Mkdirat(parent, name, 0o777) })
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Staged lists check-out's hidden files.
func (d *Dir) Staged() ([]string, error) {
	dir, err := d.open("", unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	if len(names) == 0 && d.gone() {
		return nil, ErrGone
	}
	return slices.DeleteFunc(names, func(name string) bool { return !note.IsStaged(name) }), err
}
