package worktree

import (
	"maps"
	"slices"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
)

// Dir is what a tree needs of *disk.Dir. Several calls of List may run at once.
type Dir interface {
	List(folder string) ([]disk.Entry, error)
	Stat(file string) (disk.Stat, error)
	Born(file string) int64
	Read(file string, limit int64) ([]byte, disk.Stat, error)
	Staged() ([]string, error)
	BeingWritten(file string) bool
	Create(file string, body []byte, like disk.Stat) error
	Append(file, data string) error
	MarkCutShort(file string) error
	Move(from, to string) error
	Exchange(a, b string) error
	Rename(from, to string) error
	Link(from, to string) error
	Remove(file string) error
	RemoveFolder(folder string) error
	Sync(files []string) error
}

// Files is the directory, and its part in each commit of the ledger.
type Files struct {
	dir       Dir
	now       func() time.Time
	keepsCase map[string]bool // folders seen, since the last scan, to tell names apart by case
	unsynced  map[string]bool // files that must be durable before a baseline says what they hold
	litter    []string        // staged files to remove once nothing stored refers to them
}

func NewFiles(dir Dir, now func() time.Time) *Files {
	return &Files{dir: dir, now: now, keepsCase: map[string]bool{}, unsynced: map[string]bool{}}
}

// BeforeCommit syncs what has changed. Were a baseline to outlive the bytes in a power cut, the old text
// would be captured as an edit.
func (f *Files) BeforeCommit() error {
	// Rule: Files are synced before their baselines are committed.
	if err := f.dir.Sync(slices.Sorted(maps.Keys(f.unsynced))); err != nil {
		return err
	}
	clear(f.unsynced)
	return nil
}

func (f *Files) AfterCommit() {
	for _, staged := range f.litter {
		_ = f.dir.Remove(staged) // or else at the next start
	}
	f.litter = nil
}

// Text returns the bytes of a file, if they are the ones wanted.
func (f *Files) Text(file string, want note.Hash) ([]byte, bool) {
	body, _, err := f.dir.Read(file, note.MaxSize)
	return body, err == nil && note.Sum(body) == want
}

func (f *Files) holds(file string, want note.Hash) bool {
	_, ok := f.Text(file, want)
	return ok
}

// regular returns the Stat of a file, and whether it is there and could be a note.
func (f *Files) regular(file string) (disk.Stat, bool) {
	stat, err := f.dir.Stat(file)
	return stat, err == nil && stat.Mode.IsRegular()
}

// isFolder reports whether a path is a folder that could hold notes.
func (f *Files) isFolder(path string) bool {
	if !note.IsVisible(path) {
		return false
	}
	stat, err := f.dir.Stat(path)
	return err == nil && stat.Mode.IsDir()
}
