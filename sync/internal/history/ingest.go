package history

import (
	"errors"
	"fmt"
	"slices"

	"ohmem/sync/internal/note"
)

// Ingest adds a published revision, and reports whether it was news. Of several entries with one id the
// first counts, and the rest return the zero Revision. An entry that cannot follow changes nothing.
func (e Editor) Ingest(entry note.Revision) (rev Revision, news bool, err error) {
	rev, known := e.Revision(entry.ID)
	if known && !rev.Draft() {
		return Revision{}, false, nil
	}
	news = !known || rev.Skipped()
	if news {
		rev.Revision = entry
	}
	var orphans []note.ID
	if entry.Kind == note.Purge {
		orphans, entry.Supersedes, rev.Supersedes = entry.Supersedes, nil, nil
	}
	heads, err := e.headsAfter(entry, rev)
	if err != nil {
		return Revision{}, false, err
	}
	e.supersede(entry)
	rev.Seq = e.w.NextOrder()
	if rev.Order == 0 {
		rev.Order = rev.Seq
	}
	if entry.Kind != note.Purge && !rev.Superseded {
		heads = append(heads, rev)
	}
	wasTip := e.tip(entry.ID) >= 0
	e.state.Published = heads
	e.dropTips(func(t Tip) bool {
		return t.ID == entry.ID || slices.Contains(entry.Supersedes, t.ID)
	})
	e.put(rev)
	if !news || len(entry.Supersedes) > 0 {
		e.retrace()
	}
	if !news && !wasTip && !rev.Superseded {
		e.revive(rev)
	}
	if entry.Kind == note.Purge {
		e.obeyPurge(orphans)
	}
	e.w.Changed()
	return rev, news, nil
}

// headsAfter returns the published heads that an entry leaves, having checked that it can follow them.
func (e Editor) headsAfter(entry note.Revision, rev Revision) ([]Revision, error) {
	heads := slices.DeleteFunc(slices.Clone(e.state.Published), func(h Revision) bool {
		return slices.Contains(entry.Parents, h.ID) || slices.Contains(entry.Supersedes, h.ID)
	})
	for _, id := range entry.Parents {
		if parent, ok := e.Revision(id); !ok || parent.Draft() || parent.Kind == note.Purge {
			return nil, fmt.Errorf("has the parent %s, which does not come before it: a gap or a cycle", id)
		}
	}
	switch {
	case slices.Contains(entry.Supersedes, entry.ID), rev.Superseded && len(heads) == 0:
		return nil, errors.New("closes a cycle of parents")
	case rev.Body != entry.Body:
		return nil, errors.New("has the id of a different revision")
	case len(heads) >= note.MaxLinks:
		return nil, fmt.Errorf("gives it more than %d heads", note.MaxLinks)
	}
	return heads, nil
}

// supersede remembers the drafts that an entry skips. A cloned machine, or a swap that lands late, may
// still publish one of them, and it must not then come back as a head.
func (e Editor) supersede(entry note.Revision) {
	for _, id := range slices.Backward(entry.Supersedes) {
		rev, _ := e.Revision(id)
		if rev.Order == 0 {
			rev.ID, rev.Order = id, e.w.NextOrder()
		}
		if rev.Draft() && !rev.Superseded {
			rev.Superseded = true
			e.put(rev)
		}
	}
}

// revive follows the publishing of a draft that was undone here, by a push that was already on its way
// or by a clone. If check-out has let go of the undoing as no change, it is a change after all.
func (e Editor) revive(published Revision) {
	if slices.ContainsFunc(e.state.Tips, func(t Tip) bool { return slices.Contains(t.Bases, published.ID) }) {
		return
	}
	last, log := published, e.Log()
	for _, rev := range slices.Backward(log) {
		if rev.Draft() && !rev.Superseded && slices.Contains(rev.Parents, last.ID) {
			last = rev
		}
	}
	switch body, here := e.Body(last.Body); {
	case last.Body == published.Body:
	case last.Kind == note.Restore:
		e.reviveRestores(last, log)
	case here:
		e.addTip(last, body) // it keeps its id, by which a clone may yet say that it was replaced
	}
}
