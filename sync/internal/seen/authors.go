package seen

import (
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// keptRevisions bounds how many revisions' writers are remembered. For an older revision, a session's own
// change may raise a conflict, and the lines of another session on this machine are not listed as dropped.
const keptRevisions = 4096

// authors are who made the latest revisions here.
type authors struct {
	writers  *simplelru.LRU[note.ID, []*member] // nil stands for one that is unknown
	madeIn   *simplelru.LRU[note.ID, *memory]
	children *simplelru.LRU[note.ID, []child]
}

type child struct {
	rev   note.ID
	order uint64 // among the sightings
	equal bool   // it has its parent's text, so it does not matter who made it
}

func newAuthors() (a authors) {
	// These fail only for a size below 1.
	a.writers, _ = simplelru.NewLRU[note.ID, []*member](keptRevisions, nil)
	a.madeIn, _ = simplelru.NewLRU[note.ID, *memory](keptRevisions, nil)
	a.children, _ = simplelru.NewLRU[note.ID, []child](keptRevisions, nil)
	return a
}

func (rs *Readers) credit(save settle.Save, c Capture) {
	var writers []*member
	for _, by := range save.With {
		writers = append(writers, rs.member(by))
	}
	if !save.Unseen || save.By.PID != 0 {
		writers = append(writers, rs.member(save.By))
	}
	if len(writers) == 0 || c.After == c.Parent {
		return
	}
	rs.addWriters(c.After, writers)
	rs.addChild(orStart(c.Parent, c.Name), child{rev: c.After, order: rs.order})
}

// Equal says that a note's file has gone from one revision to another with the same text.
func (rs *Readers) Equal(before, after note.ID) {
	if before != after && !before.IsZero() {
		rs.order++
		rs.addChild(before, child{after, rs.order, true})
	}
}

func (a authors) addChild(parent note.ID, c child) {
	others, _ := a.children.Peek(parent)
	a.children.Add(parent, append(others, c))
}

// orStart gives a note's state before its first revision an id.
func orStart(rev note.ID, name note.Name) note.ID {
	if rev.IsZero() {
		return name.ID()
	}
	return rev
}

// follow goes on from a revision that m has seen through the changes that it and those below it have made
// to that text since. Nobody is in conflict with their own append. One who was behind stays behind, since then
// the change was made to another text.
func (rs *Readers) follow(s *sighting, m, writer *member, name note.Name) Basis {
	stranger := func(author *member) bool {
		if m == writer && m.holds(name) {
			return author != m
		}
		return !slices.ContainsFunc(slices.Collect(author.chain()), func(above *member) bool { return above.memory == m.memory })
	}
	for basis, since := (Basis{Rev: s.rev, Torn: s.torn}), s.order; ; {
		children, _ := rs.children.Peek(orStart(basis.Rev, name))
		own := -1
		for i, c := range children {
			if writers, known := rs.writers.Peek(c.rev); c.order >= since && (c.equal || known && !slices.ContainsFunc(writers, stranger)) {
				own = i
			}
		}
		if own < 0 {
			return basis
		}
		next := children[own]
		basis, since = Basis{Rev: next.rev, Torn: basis.Torn && next.equal}, next.order
	}
}

// Foreign reports whether a revision that was made here is the work of another session than a writer's.
// One of the two must be an agent's: a person's shells are not told apart, nor one cron job from the next.
func (rs *Readers) Foreign(rev note.ID, by settle.Process) bool {
	writers, _ := rs.writers.Peek(rev)
	ours := rs.member(by).head()
	return ours != nil && slices.ContainsFunc(writers, func(author *member) bool {
		theirs := author.head()
		return theirs != nil && theirs.memory != ours.memory && (theirs.agent || ours.agent)
	})
}

// CreditRemoval says who deleted or moved a note other than through its file.
func (rs *Readers) CreditRemoval(tombstone note.ID, by settle.Process) {
	rs.addWriters(tombstone, []*member{rs.member(by)})
}

// addWriters also notes their session, if they have one between them, since a process may go on to another.
func (a authors) addWriters(rev note.ID, writers []*member) {
	a.writers.Add(rev, writers)
	first := writers[0].sessionMemory()
	if slices.ContainsFunc(writers, func(m *member) bool { return m.sessionMemory() != first }) {
		first = nil
	}
	a.madeIn.Add(rev, first)
}

// SavedBy reports whether a revision is known to be the work of a process's present session alone.
func (rs *Readers) SavedBy(rev note.ID, by settle.Process) bool {
	session, _ := rs.madeIn.Peek(rev)
	return session != nil && session == rs.member(by).sessionMemory()
}
