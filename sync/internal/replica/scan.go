package replica

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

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
		r.settler.Notice(file, r.Now(), settle.Grace)
	}
	return nil
}

func (r *Replica) scanFolder(folder string) error {
	entries, err := r.Dir.List(folder)
	switch {
	case errors.Is(err, disk.ErrGone):
		return err
	case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, disk.ErrSymlink):
		r.unread[folder] = held(path.Clean(folder), Unreadable, err.Error())
	}
	slices.SortFunc(entries, func(a, b disk.Entry) int { return strings.Compare(a.Name, b.Name) })
	for _, entry := range entries {
		file := entry.Name
		if folder != "" {
			file = folder + "/" + file
		}
		if entry.Stat.Mode.IsDir() && note.IsVisible(file) {
			if err := r.scanFolder(file); err != nil {
				return err
			}
		} else if entry.Stat.Mode.IsRegular() && note.IsMarkdown(file) {
			r.sighted(file, entry.Stat)
		}
	}
	return nil
}

func (r *Replica) sighted(file string, stat disk.Stat) {
	rec, b := r.baselineAt(file)
	if rec != nil && b == &rec.file {
		rec.scanned = r.scans
	}
	same := b != nil && b.stat == stat
	switch age := r.Now().Sub(time.Unix(0, stat.Ctime)); {
	case same && b.sure && !r.settler.Unsettled(file):
	case !same && age.Abs() < settle.Quiet, r.settler.Unsettled(file):
		r.settler.Notice(file, r.Now().Add(-max(min(age, settle.Quiet), 0)), settle.Quiet)
	default:
		r.captureAll([]settle.Save{{Path: file, Replaces: true, Unseen: true}})
	}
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
		r.settler.Notice(file, r.Now(), settle.Grace)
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
