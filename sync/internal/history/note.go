// Package history is one note's revisions: its heads, ancestry, drafts, merges and moves, and the plan
// of the files that show them. It is pure. A Note answers questions, and only an Editor changes one.
package history

import (
	"cmp"
	"slices"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// A Revision is a revision with what this machine knows about it.
type Revision struct {
	note.Revision
	Order      uint64 // when it became known here; parents nearly always come first
	Seq        uint64 // when it was seen in the log, or 0 for a draft
	Local      bool   // made in this vault
	Superseded bool   // the log skips it, so it is no head even if a cloned machine publishes it
	Adopted    bool   // a draft without parents that was found to equal a published revision
}

// Draft reports whether the revision is only on this machine.
func (r Revision) Draft() bool { return r.Seq == 0 }

// Skipped reports whether this stands for another machine's draft, of which only the id is known.
func (r Revision) Skipped() bool { return r.Kind == "" }

// Listed reports whether the revision has a line in the log that people read.
func (r Revision) Listed() bool { return !r.Skipped() && (!r.Adopted || !r.Draft()) }

// MovedAway reports whether this is the tombstone that a move leaves under the old name.
func (r Revision) MovedAway() bool { return r.Deleted() && r.Move != "" }

// NewestFirst orders revisions by when they became known here.
func NewestFirst(a, b Revision) int { return cmp.Compare(b.Order, a.Order) }

// A Tip is a draft that nothing descends from.
type Tip struct {
	Revision
	Bases  []note.ID // its nearest published ancestors
	Undone bool      // it has the body of every base: the drafts ended where they began
	Hold   hold.Verdict
}

// A Baseline says what a file was last captured as, or written from.
type Baseline struct {
	Path   string
	Rev    note.ID
	Body   note.Hash // of the file's bytes; zero if Rev is a tombstone and there is no file
	Stat   disk.Stat
	Sure   bool    // Stat was too old, when the bytes were read, for a later write to share it
	Notice bool    // the bytes tell of a deletion, and are no revision's text
	Edited bool    // the user has changed this sibling
	Stale  note.ID // the parent of the next capture, if not Rev: what its writer last saw
}

func (b Baseline) Exists() bool { return !b.Body.IsZero() }

// A Purge says which revisions of a note have been forgotten.
type Purge struct {
	Order   uint64 // those known before this
	Kept    []note.ID
	Pending bool // their text has yet to be erased here
}

// State is what is kept in memory of every note. The rest is in its Store.
type State struct {
	Name      note.Name
	Published []Revision // the heads of the log alone, in its order
	Tips      []Tip
	File      Baseline
	Siblings  []Baseline
	Allowed   note.Hash // a body that the user has allowed
	Purge     Purge
}

// A Store has a note's revisions and their text, and finds the notes that it was moved to or from.
type Store interface {
	Revision(note.ID) (Revision, bool)
	Revisions() []Revision
	Body(note.Hash) ([]byte, bool)
	Other(path string) *Note // one without history, if there is none
}

// A Note is all that is known of one name.
type Note struct {
	state State
	store Store
}

// New returns a note as it was stored.
func New(state State, store Store) Note { return Note{state, store} }

// State returns the note as it is to be stored.
func (n *Note) State() State { return n.state }

func (n *Note) Name() note.Name { return n.state.Name }

func (n *Note) Tips() []Tip { return n.state.Tips }

// File returns the baseline of the note's own file.
func (n *Note) File() Baseline { return n.state.File }

// Siblings returns the baselines of the files that show its other versions.
func (n *Note) Siblings() []Baseline { return n.state.Siblings }

// Sibling returns the baseline of one of them, or the zero Baseline.
func (n *Note) Sibling(path string) Baseline {
	if i := slices.IndexFunc(n.state.Siblings, func(b Baseline) bool { return b.Path == path }); i >= 0 {
		return n.state.Siblings[i]
	}
	return Baseline{}
}

// Published reports whether the log has the note.
func (n *Note) Published() bool { return len(n.state.Published) > 0 }

// Path returns the note's path as this disk spells it, or will.
func (n *Note) Path() string {
	if n.state.File.Exists() {
		return n.state.File.Path
	}
	if heads := n.Heads(); len(heads) > 0 {
		return heads[len(heads)-1].Path
	}
	return string(n.state.Name)
}

func (n *Note) Revision(id note.ID) (Revision, bool) {
	if id.IsZero() {
		return Revision{}, false
	}
	if i := n.tip(id); i >= 0 {
		return n.state.Tips[i].Revision, true
	}
	if i := Version(n.state.Published).index(id); i >= 0 {
		return n.state.Published[i], true
	}
	return n.store.Revision(id)
}

func (n *Note) tip(id note.ID) int {
	for i := range n.state.Tips { // as in Version.index
		if n.state.Tips[i].ID == id {
			return i
		}
	}
	return -1
}

// Own returns the revision that the note's file is at, which is a tombstone if the file has gone.
func (n *Note) Own() Revision {
	rev, _ := n.Revision(n.state.File.Rev)
	return rev
}

// Log returns the note's revisions and purges, newest first.
func (n *Note) Log() []Revision {
	log := slices.DeleteFunc(n.store.Revisions(), func(rev Revision) bool { return !rev.Listed() })
	slices.SortFunc(log, NewestFirst)
	return log
}

// Find returns a head that fits, or else the newest revision that does.
func (n *Note) Find(fits func(Revision) bool) (Revision, bool) {
	candidates := n.Heads()
	if !slices.ContainsFunc(candidates, fits) {
		candidates = n.Log()
	}
	if i := slices.IndexFunc(candidates, fits); i >= 0 {
		return candidates[i], true
	}
	return Revision{}, false
}

// Body returns text by its hash. Text that does not match is as good as missing, and is fetched or
// captured again.
func (n *Note) Body(hash note.Hash) ([]byte, bool) {
	if hash.IsZero() {
		return nil, true
	}
	body, ok := n.store.Body(hash)
	return body, ok && note.Sum(body) == hash
}

// Text returns a revision's body, or Missing.
func (n *Note) Text(rev Revision) ([]byte, error) {
	if body, ok := n.Body(rev.Body); ok {
		return body, nil
	}
	return nil, Missing{rev}
}

// A Fact is a revision and where it stands now.
type Fact struct {
	Revision
	Head, Conflict, Forgotten bool
}

func (n *Note) Fact(rev Revision) Fact {
	head := n.Heads().Has(rev.ID)
	return Fact{rev, head, head && n.InConflict(), n.Forgot(rev)}
}
