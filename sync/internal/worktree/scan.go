package worktree

import (
	"errors"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

const parallelLists = 4

// Scan looks for changes in a folder that nobody reported. It records the moves, and returns the other
// saves for ApplyScanned: the files whose Stat has changed, or was too fresh to trust. Very recent changes
// and missing files are left for CaptureDue.
func (t *Tree) Scan(folder string) (saves []settle.Save, err error) {
	clear(t.keepsCase)
	maps.DeleteFunc(t.unread, func(path string, _ hold.Held) bool { return note.Within(path, folder) })
	maps.DeleteFunc(t.strays, func(path string, _ bool) bool { return note.Within(path, folder) })
	top := t.list(folder)
	for _, l := range top.folders() {
		switch {
		case errors.Is(l.err, disk.ErrGone):
			return nil, l.err
		case l.err != nil && !errors.Is(l.err, fs.ErrNotExist) && !errors.Is(l.err, disk.ErrSymlink):
			t.unread[l.folder] = hold.Explain(path.Clean(l.folder), hold.Unreadable, l.err.Error())
		}
	}
	sizes := make(map[string]int64, top.size())
	for file, stat := range top.files() {
		saves, sizes[file] = append(saves, t.sighted(file, stat)...), stat.Size
	}
	t.applyMoves(saves)
	missing, missingSizes := t.missing(folder, sizes), map[int64]bool{}
	for _, b := range missing {
		missingSizes[b.Stat.Size] = true
	}
	// What may explain a missing file cannot wait for the caller: a copy of it, or the note that it was beside.
	var related []settle.Save
	saves = slices.DeleteFunc(saves, func(save settle.Save) bool {
		rec := t.ledger.FileAt(save.Path)
		if !missingSizes[sizes[save.Path]] && (rec == nil || len(rec.Siblings()) == 0) {
			return false
		}
		related = append(related, save)
		return true
	})
	if t.ApplyScanned(related); len(related) > 0 {
		missing = t.missing(folder, sizes)
	}
	for _, b := range missing {
		t.settler.Missed(b.Path, t.now())
	}
	return saves, nil
}

// missing returns the files that a listing lacks. That proves nothing: capture asks for each by name, and
// tells absence from trouble.
func (t *Tree) missing(folder string, listed map[string]int64) (gone []history.Baseline) {
	if !t.ledger.HeldNotes(folder) {
		return nil
	}
	check := func(b history.Baseline) {
		if _, there := listed[b.Path]; b.Exists() && !there && note.Within(b.Path, folder) {
			gone = append(gone, b)
		}
	}
	for rec := range t.ledger.Records().All() {
		check(rec.File())
		for _, b := range rec.Siblings() {
			check(b)
		}
	}
	return gone
}

// A listing is a folder's entries by name, and the listings of those that can hold notes.
type listing struct {
	folder  string
	entries []disk.Entry
	below   []*listing
	err     error
}

// list reads folders side by side, since most of a scan is spent here, in the kernel.
func (f *Files) list(folder string) *listing {
	var group errgroup.Group
	group.SetLimit(parallelLists)
	top := &listing{folder: folder}
	top.fill(f.dir, &group)
	_ = group.Wait() // each listing keeps its own error
	return top
}

func (l *listing) fill(dir Dir, group *errgroup.Group) {
	l.entries, l.err = dir.List(l.folder)
	slices.SortFunc(l.entries, func(a, b disk.Entry) int { return strings.Compare(a.Name, b.Name) })
	for _, entry := range l.entries {
		if entry.Stat.Mode.IsDir() && note.IsVisible(path.Join(l.folder, entry.Name)) {
			sub := &listing{folder: path.Join(l.folder, entry.Name)}
			l.below = append(l.below, sub)
			if !group.TryGo(func() error { sub.fill(dir, group); return nil }) {
				sub.fill(dir, group)
			}
		}
	}
}

func (l *listing) folders() []*listing {
	all := []*listing{l}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].below...)
	}
	return all
}

func (l *listing) size() (entries int) {
	for _, l := range l.folders() {
		entries += len(l.entries)
	}
	return entries
}

// files yields the notes and siblings.
func (l *listing) files() iter.Seq2[string, disk.Stat] {
	return func(yield func(string, disk.Stat) bool) {
		for _, l := range l.folders() {
			prefix := strings.TrimPrefix(l.folder+"/", "/")
			for _, entry := range l.entries {
				if file := prefix + entry.Name; entry.Stat.Mode.IsRegular() && note.IsMarkdown(file) && !yield(file, entry.Stat) {
					return
				}
			}
		}
	}
}

// sighted returns the save, if any, that a file's Stat stands for.
func (t *Tree) sighted(file string, stat disk.Stat) []settle.Save {
	switch rec, b := t.ledger.BaselineAt(file); {
	case rec == nil || b.Stat != stat || t.settler.Unsettled(file):
		return t.settler.Found(file, time.Unix(0, stat.Ctime), t.now())
	case !b.Sure:
		return []settle.Save{t.settler.Demand(file)}
	}
	return nil
}

// notice looks at a file or folder that may have changed unseen.
func (t *Tree) notice(file string) {
	t.noticeFolder(file)
	if !note.IsMarkdown(file) {
		return
	}
	if stat, there := t.regular(file); there {
		t.Apply(t.sighted(file, stat))
	} else if rec, _ := t.ledger.BaselineAt(file); rec != nil {
		t.settler.Missed(file, t.now())
	} else {
		t.Apply([]settle.Save{t.settler.Demand(file)})
	}
}

// noticeFolder scans a path if it is a folder, or was one that held notes.
func (t *Tree) noticeFolder(folder string) {
	if !t.ledger.HeldNotes(folder) && !t.isFolder(folder) {
		return
	}
	saves, err := t.Scan(folder)
	if err != nil {
		t.parts.Warn(err)
	}
	t.ApplyScanned(saves)
}

// CaptureDue captures the saves whose time has come.
func (t *Tree) CaptureDue() { t.Apply(t.settler.Due(t.now())) }

// Drain captures the saves that are only waiting for quiet, for when no more will be seen.
func (t *Tree) Drain() {
	t.Apply(t.settler.Drain())
	t.Recheck()
}

// Recheck looks again at files that were too fresh to trust, being written, or could not be captured.
func (t *Tree) Recheck() {
	again := slices.Sorted(maps.Keys(t.unsure))
	clear(t.unsure)
	for _, file := range again {
		if !t.settler.Unsettled(file) {
			t.notice(file)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(t.unread)) {
		delete(t.unread, file)
		t.noticeFolder(file)
		if note.IsNote(file) {
			t.Capture(file)
		}
	}
}

// Relink looks at notes that can be written through a name outside the directory, which raises no event.
func (t *Tree) Relink() {
	for _, rec := range t.ledger.Linked().Sorted() {
		file := rec.File()
		if stat, err := t.dir.Stat(file.Path); err == nil && stat != file.Stat {
			t.Apply(t.sighted(file.Path, stat))
			t.parts.Changed(file.Path)
		}
	}
}
