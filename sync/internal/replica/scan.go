package replica

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

const parallelLists = 4

// Scan looks for changes that nobody reported. It reads only files whose Stat has changed, or was too
// fresh to trust. Very recent changes and missing files are left for Tick, once they have settled.
func (r *Replica) Scan() error {
	return r.locked(func() error { return r.scan("") })
}

func (r *Replica) scan(folder string) error {
	r.scans++
	clear(r.keepsCase)
	maps.DeleteFunc(r.unread, func(path string, _ Held) bool { return note.Within(path, folder) })
	maps.DeleteFunc(r.strays, func(path string, _ bool) bool { return note.Within(path, folder) })
	if err := r.scanFolder(folder); err != nil || !r.folders[folder] {
		return err
	}
	var missing []string
	for _, rec := range r.records {
		if rec.scanned != r.scans && rec.file.exists() && note.Within(rec.file.path, folder) {
			missing = append(missing, rec.file.path)
		}
	}
	for sibling := range r.owners {
		if _, err := r.Dir.Stat(sibling); err != nil && note.Within(sibling, folder) {
			missing = append(missing, sibling)
		}
	}
	// A listing proves nothing. Capture asks for each file by name, and tells absence from trouble.
	for _, file := range missing {
		r.settler.NoticeMissing(file, r.Now())
	}
	return nil
}

// A listing is a folder's entries by name, and the listings of those that can hold notes.
type listing struct {
	folder  string
	entries []disk.Entry
	below   []*listing
	err     error
}

// list fills in a listing. Most of a scan is spent here, in the kernel, so folders are read side by side.
func (l *listing) list(dir Dir, group *errgroup.Group) {
	l.entries, l.err = dir.List(l.folder)
	slices.SortFunc(l.entries, func(a, b disk.Entry) int { return strings.Compare(a.Name, b.Name) })
	for _, entry := range l.entries {
		if entry.Stat.Mode.IsDir() && note.IsVisible(l.path(entry)) {
			sub := &listing{folder: l.path(entry)}
			l.below = append(l.below, sub)
			if !group.TryGo(func() error { sub.list(dir, group); return nil }) {
				sub.list(dir, group)
			}
		}
	}
}

func (l *listing) path(entry disk.Entry) string {
	if l.folder == "" {
		return entry.Name
	}
	return l.folder + "/" + entry.Name
}

func (r *Replica) scanFolder(folder string) error {
	var group errgroup.Group
	group.SetLimit(parallelLists)
	top := &listing{folder: folder}
	top.list(r.Dir, &group)
	_ = group.Wait() // each listing keeps its own error
	return r.scanListing(top)
}

func (r *Replica) scanListing(l *listing) error {
	switch {
	case errors.Is(l.err, disk.ErrGone):
		return l.err
	case l.err != nil && !errors.Is(l.err, fs.ErrNotExist) && !errors.Is(l.err, disk.ErrSymlink):
		r.unread[l.folder] = held(path.Clean(l.folder), Unreadable, l.err.Error())
	}
	for _, entry := range l.entries {
		if file := l.path(entry); entry.Stat.Mode.IsRegular() && note.IsMarkdown(file) {
			r.sighted(file, entry.Stat)
		}
	}
	for _, sub := range l.below {
		if err := r.scanListing(sub); err != nil {
			return err
		}
	}
	return nil
}

func (r *Replica) sighted(file string, stat disk.Stat) {
	b := r.markScanned(file)
	same := b != nil && b.stat == stat
	switch age := r.Now().Sub(time.Unix(0, stat.Ctime)); {
	case same && b.sure && !r.settler.Unsettled(file):
	case !same && age.Abs() < settle.Quiet, r.settler.Unsettled(file):
		r.settler.Notice(file, r.Now().Add(-max(min(age, settle.Quiet), 0)))
	default:
		r.captureAll([]settle.Save{{Path: file, Replaces: true, Unseen: true}})
		r.markScanned(file) // it may have only now become a note's file
	}
}

// markScanned keeps the scan in progress from missing a file, and returns its baseline, if it has one.
func (r *Replica) markScanned(file string) *baseline {
	rec, b := r.baselineAt(file)
	if rec != nil && b == &rec.file {
		rec.scanned = r.scans
	}
	return b
}

// notice looks at a file or folder that may have changed unseen.
func (r *Replica) notice(file string) {
	r.noticeFolder(file)
	if !note.IsMarkdown(file) {
		return
	}
	if stat, err := r.Dir.Stat(file); err == nil && stat.Mode.IsRegular() {
		r.sighted(file, stat)
	} else if _, b := r.baselineAt(file); b != nil {
		r.settler.NoticeMissing(file, r.Now())
	} else {
		r.captureAll([]settle.Save{{Path: file, Unseen: true}})
	}
}

// noticeFolder scans a path if it is a folder, or was one that held notes.
func (r *Replica) noticeFolder(folder string) {
	if !r.folders[folder] {
		if !note.IsVisible(folder) {
			return
		}
		if stat, err := r.Dir.Stat(folder); err != nil || !stat.Mode.IsDir() {
			return
		}
	}
	if err := r.scan(folder); err != nil {
		r.Warn(err)
	}
}
