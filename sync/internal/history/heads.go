package history

import (
	"slices"

	"ohmem/sync/internal/note"
)

// A Version is the heads that have one body, in log order with drafts last. Its methods serve any list
// of revisions.
type Version []Revision

// Body returns the hash that the heads share.
func (v Version) Body() note.Hash { return v[0].Body }

func (v Version) Has(id note.ID) bool { return v.index(id) >= 0 }

func (v Version) index(id note.ID) int {
	for i := range v { // every step through a note's history comes here, so no revision is copied
		if v[i].ID == id {
			return i
		}
	}
	return -1
}

func (v Version) hasBody(body note.Hash) bool {
	return slices.ContainsFunc(v, func(r Revision) bool { return r.Body == body })
}

func (v Version) IDs() []note.ID {
	ids := make([]note.ID, len(v))
	for i, r := range v {
		ids[i] = r.ID
	}
	return ids
}

// Undone reports whether the note's drafts count as no change. Should one of them turn out to have been
// published, the rest are a change again, even once check-out has let go of their tip.
func (n *Note) Undone() bool { return len(n.state.Tips) == 1 && n.state.Tips[0].Undone }

// Pending reports whether the note has drafts that count as a change.
func (n *Note) Pending() bool { return len(n.state.Tips) > 0 && !n.Undone() }

// Heads returns the revisions that nothing known descends from, in log order with drafts last.
func (n *Note) Heads() Version {
	if len(n.state.Tips) == 0 {
		return n.state.Published
	}
	heads := Version(slices.Clone(n.state.Published))
	if n.Undone() {
		// It stands beside what it equals, for as long as that is a head.
		if t := n.state.Tips[0]; len(heads) == 0 || slices.ContainsFunc(t.Bases, heads.Has) {
			heads = append(heads, t.Revision)
		}
		return heads
	}
	for _, t := range n.state.Tips {
		heads = slices.DeleteFunc(heads, func(h Revision) bool { return slices.Contains(t.Bases, h.ID) })
		heads = append(heads, t.Revision)
	}
	return heads
}

// Versions groups the heads by body. More than one is a conflict.
func (n *Note) Versions() (versions []Version) {
	for _, h := range n.Heads() {
		if i := slices.IndexFunc(versions, func(v Version) bool { return v.Body() == h.Body }); i >= 0 {
			versions[i] = append(versions[i], h)
		} else {
			versions = append(versions, Version{h})
		}
	}
	return versions
}

// InConflict reports whether the note has more than one version.
func (n *Note) InConflict() bool { return n.Heads().differ() }

func (v Version) differ() bool {
	return slices.ContainsFunc(v, func(h Revision) bool { return h.Body != v.Body() })
}

// WithEquals returns rev and every other head with its body. Whoever saw one has seen them all, so a
// new revision descends from them all; otherwise the next edit after two equal ones would conflict.
func (n *Note) WithEquals(rev Revision) Version {
	v := Version{rev}
	for _, h := range n.Heads() {
		// Rule: A revision descends from every head of its version.
		if h.Body == rev.Body && h.ID != rev.ID {
			v = append(v, h)
		}
	}
	// Left beside the new revision, an undone tip would count as a change again.
	if tips := n.state.Tips; n.Undone() && slices.Contains(tips[0].Bases, rev.ID) && !v.Has(tips[0].ID) {
		v = append(v, tips[0].Revision)
	}
	return v
}

func union(ids, more []note.ID) []note.ID {
	for _, id := range more {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
