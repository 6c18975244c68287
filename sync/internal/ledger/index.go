package ledger

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

type set map[note.Name]*Record

func (s set) put(rec *Record, member bool) {
	if member {
		s[rec.Name()] = rec
	} else {
		delete(s, rec.Name())
	}
}

// A Set is a view of some of the records, which follows every change.
type Set struct{ members set }

func (s Set) Len() int { return len(s.members) }

func (s Set) Has(rec *Record) bool { return s.members[rec.Name()] != nil }

// All yields them in any order.
func (s Set) All() iter.Seq[*Record] { return maps.Values(s.members) }

// Sorted lists them in an order that a replay can repeat.
func (s Set) Sorted() []*Record {
	return slices.SortedFunc(s.All(), func(a, b *Record) int { return cmp.Compare(a.Name(), b.Name()) })
}

// An index finds records. All of it but Due follows from what is stored.
type index struct {
	records, pending, conflicts, behind, due, losses, wipe, linked, dropped, removed set

	owners    map[string]*Record // by sibling
	inodes    map[uint64]*Record
	folders   map[string]bool
	total     Tally
	lastHeld  hold.Loss
	followers []*Follower
}

// A Tally counts the notes that have a file, that have any text in it, and that are in the log.
type Tally struct{ Files, Texts, Published int32 }

// indexed is what the index has of a record and must take back when it changes.
type indexed struct {
	Tally
	inode    uint64
	siblings []history.Baseline
	holding  holding
}

func newIndex() index {
	return index{
		records: set{}, pending: set{}, conflicts: set{}, behind: set{}, due: set{}, losses: set{}, wipe: set{}, linked: set{},
		dropped: set{}, removed: set{}, owners: map[string]*Record{}, inodes: map[uint64]*Record{}, folders: map[string]bool{"": true},
	}
}

// Records are all the notes that have any history.
func (x *index) Records() Set { return Set{x.records} }

// Pending are those with drafts that count as a change.
func (x *index) Pending() Set { return Set{x.pending} }

// Conflicts are those with more than one version.
func (x *index) Conflicts() Set { return Set{x.conflicts} }

// Behind are those whose files are not what the heads call for.
func (x *index) Behind() Set { return Set{x.behind} }

// Due are those, behind or in conflict, that have changed here since check-out last tried them. What comes
// from the log waits for its round to fetch the text.
func (x *index) Due() Set { return Set{x.due} }

// SetDue is for check-out to say that it has tried a note, or must try it again.
func (x *index) SetDue(rec *Record, due bool) { x.due.put(rec, due) }

// Losses are those deleted or emptied here, and not held.
func (x *index) Losses() Set { return Set{x.losses} }

// Wipe are those deleted or emptied here, and held.
func (x *index) Wipe() Set { return Set{x.wipe} }

// Linked are those whose files have other names, through which they can change unseen.
func (x *index) Linked() Set { return Set{x.linked} }

func (x *index) Total() Tally { return x.total }

// Owner returns the note that has a sibling at a path, or nil.
func (x *index) Owner(sibling string) *Record { return x.owners[sibling] }

// FileAt returns the note whose own file should be on disk under exactly this path, or nil.
func (x *index) FileAt(path string) *Record {
	if rec := x.records[note.NameOf(path)]; rec != nil && rec.File().Exists() && rec.File().Path == path {
		return rec
	}
	return nil
}

// BaselineAt returns the baseline of the note or sibling that should be on disk under exactly this path.
func (x *index) BaselineAt(path string) (*Record, history.Baseline) {
	if rec := x.owners[path]; rec != nil {
		return rec, rec.Sibling(path)
	}
	if rec := x.FileAt(path); rec != nil {
		return rec, rec.File()
	}
	return nil, history.Baseline{}
}

// WithInode returns the note whose own file last had an inode, or nil.
func (x *index) WithInode(inode uint64) *Record { return x.inodes[inode] }

// HeldNotes reports whether a folder has ever held a note.
func (x *index) HeldNotes(folder string) bool { return x.folders[folder] }

func (x *index) reindex(rec *Record) {
	file, conflict := rec.File(), rec.InConflict()
	behind := len(rec.intents) > 0 || rec.State().Purge.Pending || !rec.Shown()
	x.records[rec.Name()] = rec
	x.pending.put(rec, rec.Pending())
	x.conflicts.put(rec, conflict)
	x.behind.put(rec, behind)
	x.losses.put(rec, !rec.loss.At.IsZero() && !rec.loss.Held)
	x.wipe.put(rec, rec.loss.Held)
	x.linked.put(rec, file.Stat.Linked)
	if !behind && !conflict {
		delete(x.due, rec.Name())
	}
	if rec.loss.Held && rec.loss.At.After(x.lastHeld.At) && !history.HeldForGit(&rec.Note) {
		x.lastHeld = rec.loss
	}
	for folder := path.Dir(file.Path); folder != "." && !x.folders[folder]; folder = path.Dir(folder) {
		x.folders[folder] = true
	}
	was := rec.indexed
	rec.indexed = indexed{Tally{one(file.Exists()), one(file.Stat.Size > 0), one(rec.Published())}, file.Stat.Inode, rec.Siblings(), rec.holding()}
	x.tellFollowers(was.holding, rec.indexed.holding)
	x.total.Files += rec.indexed.Files - was.Files
	x.total.Texts += rec.indexed.Texts - was.Texts
	x.total.Published += rec.indexed.Published - was.Published
	for _, b := range was.siblings {
		delete(x.owners, b.Path)
	}
	for _, b := range rec.Siblings() {
		x.owners[b.Path] = rec
	}
	if x.inodes[was.inode] == rec {
		delete(x.inodes, was.inode)
	}
	// Disks use a number again, and the note that had it may be yet to be captured.
	if other := x.inodes[file.Stat.Inode]; file.Exists() && (other == nil || other.File().Stat.Ctime <= file.Stat.Ctime) {
		x.inodes[file.Stat.Inode] = rec
	}
}

func one(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
