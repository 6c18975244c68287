package replica

import (
	"maps"
	"path"
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

// A set holds notes by name.
type set map[note.Name]*record

// sorted returns the notes in an order that a replay can repeat.
func (s set) sorted() []*record {
	records := make([]*record, 0, len(s))
	for _, name := range slices.Sorted(maps.Keys(s)) {
		records = append(records, s[name])
	}
	return records
}

func (s set) put(rec *record, member bool) {
	if member {
		s[rec.name] = rec
	} else {
		delete(s, rec.name)
	}
}

// An index lets work cost what changed rather than what exists. All of it follows from the records.
type index struct {
	records   set
	pending   set // with drafts that count
	conflicts set
	behind    set                // whose files are not what the heads call for
	due       set                // of those, the ones to check out without waiting for a round
	losses    set                // deleted or emptied here of late, and not held
	wipe      set                // deleted or emptied, and held
	linked    set                // with other names, through which they can change unseen
	owners    map[string]*record // by sibling
	folders   map[string]bool    // that have held a note
	total     tally
	lastWiped time.Time
	scans     uint32
}

// A tally counts notes.
type tally struct{ files, texts, published int32 }

func newIndex() index {
	return index{
		records: set{}, pending: set{}, conflicts: set{}, behind: set{}, due: set{}, losses: set{},
		wipe: set{}, linked: set{}, owners: map[string]*record{}, folders: map[string]bool{"": true},
	}
}

// record returns the record of the note at a path. A new one is kept once it is changed.
func (x *index) record(path string) *record {
	name := note.NameOf(path)
	if rec := x.records[name]; rec != nil {
		return rec
	}
	return &record{name: name, id: name.ID()}
}

// baselineAt returns the baseline of a note or sibling that should be on disk under exactly this path.
func (x *index) baselineAt(path string) (*record, *baseline) {
	if rec := x.owners[path]; rec != nil {
		return rec, rec.sibling(path)
	}
	if rec := x.records[note.NameOf(path)]; rec != nil && rec.file.exists() && rec.file.path == path {
		return rec, &rec.file
	}
	return nil, nil
}

func (x *index) reindex(rec *record) {
	versions := rec.versions()
	x.records[rec.name] = rec
	x.pending.put(rec, len(rec.tips) > 0 && !rec.moot())
	x.conflicts.put(rec, len(versions) > 1)
	x.behind.put(rec, !rec.aligned(versions))
	x.losses.put(rec, !rec.lost.IsZero() && !rec.wiped)
	if x.wipe.put(rec, rec.wiped); rec.wiped && rec.lost.After(x.lastWiped) {
		x.lastWiped = rec.lost
	}
	x.linked.put(rec, rec.file.stat.Linked)
	for _, b := range rec.siblings {
		x.owners[b.path] = rec
	}
	for folder := path.Dir(rec.file.path); folder != "." && !x.folders[folder]; folder = path.Dir(folder) {
		x.folders[folder] = true
	}
	was := rec.tallied
	rec.tallied = tally{one(rec.file.exists()), one(rec.file.stat.Size > 0), one(len(rec.published) > 0)}
	x.total.files += rec.tallied.files - was.files
	x.total.texts += rec.tallied.texts - was.texts
	x.total.published += rec.tallied.published - was.published
}

// aligned reports whether check-out has nothing to do. That needs no ancestry: a file that has to be
// traced to its version is out of date whichever that is.
func (rec *record) aligned(versions []version) bool {
	unrelated := func(Revision, note.ID) bool { return false }
	return len(rec.intents) == 0 && !rec.purge.pending && len(plan(versions, rec.file, rec.siblings, unrelated)) == 0
}

func one(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
