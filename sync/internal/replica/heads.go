package replica

import (
	"slices"

	"ohmem/sync/internal/note"
)

// A version is the heads that have one body, in log order with drafts last.
type version []Revision

func (v version) body() note.Hash { return v[0].Body }

func (v version) has(id note.ID) bool {
	return slices.ContainsFunc(v, func(r Revision) bool { return r.ID == id })
}

func (v version) ids() []note.ID {
	ids := make([]note.ID, len(v))
	for i, r := range v {
		ids[i] = r.ID
	}
	return ids
}

// moot reports whether the note's drafts count as no change. Should one of them turn out to have been
// published, the rest are a change again, even once check-out has let go of their tip.
func (rec *record) moot() bool { return len(rec.tips) == 1 && rec.tips[0].undone }

// heads returns the revisions that nothing known descends from, in log order with drafts last.
func (rec *record) heads() []Revision {
	if len(rec.tips) == 0 {
		return rec.published
	}
	heads := slices.Clone(rec.published)
	if rec.moot() {
		// It stands beside what it equals, for as long as that is a head.
		if t := rec.tips[0]; len(heads) == 0 || slices.ContainsFunc(t.bases, version(heads).has) {
			heads = append(heads, t.Revision)
		}
		return heads
	}
	for _, t := range rec.tips {
		heads = slices.DeleteFunc(heads, func(h Revision) bool { return slices.Contains(t.bases, h.ID) })
		heads = append(heads, t.Revision)
	}
	return heads
}

// versions groups the heads by body. More than one is a conflict.
func (rec *record) versions() []version {
	heads := rec.heads()
	if len(heads) == 1 {
		return []version{heads}
	}
	var versions []version
	for _, h := range heads {
		if i := slices.IndexFunc(versions, func(v version) bool { return v.body() == h.Body }); i >= 0 {
			versions[i] = append(versions[i], h)
		} else {
			versions = append(versions, version{h})
		}
	}
	return versions
}

// withEquals returns rev and every other head with its body. Whoever saw one has seen them all, so a
// new revision descends from them all; otherwise the next edit after two equal ones would conflict.
func (rec *record) withEquals(rev Revision) version {
	v := version{rev}
	for _, h := range rec.heads() {
		// Rule: A revision descends from every head of its version.
		if h.Body == rev.Body && h.ID != rev.ID {
			v = append(v, h)
		}
	}
	// Left beside the new revision, a moot tip would count as a change again.
	if rec.moot() && slices.Contains(rec.tips[0].bases, rev.ID) && !v.has(rec.tips[0].ID) {
		v = append(v, rec.tips[0].Revision)
	}
	return v
}
