package history

import (
	"slices"

	"ohmem/sync/internal/note"
)

// SetBaseline records what the note's file, or one of its siblings, now is. A sibling at no revision is
// no longer one.
func (e Editor) SetBaseline(b Baseline, sibling bool) {
	siblings := slices.Clone(e.state.Siblings) // callers may be ranging over them
	switch i := slices.IndexFunc(siblings, func(old Baseline) bool { return old.Path == b.Path }); {
	case !sibling && e.state.File == b, sibling && i >= 0 && siblings[i] == b:
		return
	case !sibling:
		e.state.File = b
	case i >= 0:
		siblings[i] = b
	default:
		siblings = append(siblings, b)
	}
	e.state.Siblings = slices.DeleteFunc(siblings, func(b Baseline) bool { return b.Rev.IsZero() })
	e.w.Changed()
}

// DropUndone lets go of an undone tip once it is no head and the file has moved on from it.
func (e Editor) DropUndone() {
	if e.Undone() && e.state.File.Rev != e.state.Tips[0].ID && !e.Heads().Has(e.state.Tips[0].ID) {
		e.state.Tips = nil
		e.w.Changed()
	}
}

// Adopt gives a past to files that were found without a baseline. A draft without parents that equals
// a published revision of its note is that revision, not a rival to everything since. It reports whether
// the note's own file was adopted.
func (e Editor) Adopt() (file bool) {
	before := e.state.File.Rev
	for _, t := range slices.Clone(e.state.Tips) {
		if len(t.Bases) > 0 || !e.Published() {
			continue
		}
		_, line := e.lineage(t.Revision)
		// What came before a move belongs to the note that left. If that is published, it is accounted for.
		if i := slices.IndexFunc(line, Revision.MovedAway); i >= 0 && e.store.Other(line[i].Move).Published() {
			line = line[:i]
		}
		for _, root := range append(line, t.Revision) {
			if len(root.Parents) > 0 || !root.HasBody() || root.Superseded {
				continue
			}
			if match, ok := e.Find(func(rev Revision) bool { return rev.Explains(root.Body, root.Move) && !rev.Draft() }); ok {
				// Rule: A file without a baseline adopts the revision that it equals.
				e.graft(root, match)
			}
		}
	}
	return e.state.File.Rev != before
}

// Explains reports whether a file without a baseline may be this revision. One that is known to have been
// moved here can only be the same move, made on another machine.
func (r Revision) Explains(body note.Hash, movedFrom string) bool {
	return r.Body == body && (movedFrom == "" || note.NameOf(r.Move) == note.NameOf(movedFrom))
}

func (e Editor) graft(root, match Revision) {
	// An equal draft may descend from the root, which would close a cycle.
	root.Parents, root.Adopted = slices.DeleteFunc(e.WithEquals(match), Revision.Draft).IDs(), true
	e.put(root)
	e.dropTips(func(t Tip) bool { return t.ID == root.ID })
	e.retrace()
	for i, b := range append(slices.Clone(e.state.Siblings), e.state.File) {
		if b.Rev == root.ID {
			b.Rev = match.ID
			e.SetBaseline(b, i < len(e.state.Siblings))
		}
	}
	if e.Forgot(match) { // the purge took this text for a head of our own, and spared it
		e.state.Purge.Pending = true
		e.state.Purge.Kept = slices.DeleteFunc(e.state.Purge.Kept, func(id note.ID) bool {
			kept, _ := e.Revision(id)
			return kept.Draft() && kept.Body == match.Body
		})
	}
	e.w.Changed()
}
