package replica

import (
	"slices"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// A Revision is a revision with what this machine knows about it.
type Revision struct {
	note.Revision
	Order      uint64 // when it became known here; parents nearly always come first
	Seq        uint64 // when it was seen in the log, or 0 for a draft
	Local      bool   // made in this vault
	superseded bool   // the log skips it, so it is no head even if a cloned machine publishes it
	adopted    bool   // it turned out to be its only parent, seen without a baseline
}

// Draft reports whether the revision is only on this machine.
func (r Revision) Draft() bool { return r.Seq == 0 }

// skipped reports whether this stands for another machine's draft, of which only the id is known.
func (r Revision) skipped() bool { return r.Kind == "" }

// A tip is a draft that nothing descends from.
type tip struct {
	Revision
	bases  []note.ID // its nearest published ancestors
	undone bool      // it has the body of every base: the drafts ended where they began
	hold   Reason
	detail string
}

// A baseline says what a file was last captured as, or written from.
type baseline struct {
	path   string
	rev    note.ID
	body   note.Hash // of the file's bytes; zero if rev is a tombstone and there is no file
	stat   disk.Stat
	sure   bool    // stat was too old, when the bytes were read, for a later write to share it
	notice bool    // the bytes tell of a deletion, and are no revision's text
	edited bool    // the user has changed this sibling
	stale  note.ID // the parent of the next capture, if not rev: what its writer last saw
}

func (b baseline) exists() bool { return !b.body.IsZero() }

// An intent is one change to a file, made durable before the file is touched.
type intent struct {
	from, to baseline
	staged   string // holds the new bytes before the change, and the displaced ones after
	sibling  bool
	backUp   bool
	done     bool // only the displaced file is left, which someone is still writing
}

// A purge says which revisions of a note have been forgotten.
type purge struct {
	order   uint64 // those known before this
	kept    []note.ID
	pending bool // their text has yet to be erased here
}

// A record is all that is known about a note, but for its history.
type record struct {
	name      note.Name
	id        note.ID
	published []Revision // the heads of the log alone, in its order
	tips      []tip
	file      baseline
	siblings  []baseline
	intents   []intent
	lost      time.Time // when it was deleted or emptied here, unless that was confirmed
	wiped     bool      // that loss is part of a held wipe
	allowed   note.Hash // a body that the user has allowed
	purge     purge

	// The rest is not stored.
	tallied  tally
	writer   settle.Process // of the last capture
	removal  *staleRemoval
	blocked  *obstacle
	declined bool             // merging these heads has been tried
	clashes  map[note.ID]bool // pairs of versions that do not merge
	primed   bool             // what merging them needs is here, or cannot be had
	scanned  uint32
	lastRead map[string]note.ID // what each sibling showed when it was last read
}

// path returns the note's path as this disk spells it, or will.
func (rec *record) path() string {
	if rec.file.exists() {
		return rec.file.path
	}
	if heads := rec.heads(); len(heads) > 0 {
		return heads[len(heads)-1].Path
	}
	return string(rec.name)
}

func (rec *record) sibling(path string) *baseline {
	if i := slices.IndexFunc(rec.siblings, func(b baseline) bool { return b.path == path }); i >= 0 {
		return &rec.siblings[i]
	}
	return nil
}

func (rec *record) forgot(rev Revision) bool {
	return rev.HasBody() && rev.Order < rec.purge.order && !slices.Contains(rec.purge.kept, rev.ID) &&
		!version(rec.heads()).has(rev.ID)
}
