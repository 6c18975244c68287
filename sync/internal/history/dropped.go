package history

import (
	"slices"
	"time"

	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
)

const (
	// justAdded is how new another writer's lines must be for their loss to be reported.
	justAdded = 24 * time.Hour
	// These bound the work of finding who added the lines that one save removes.
	mostTraced = 4 << 20 // bytes of text; past it, the lines that are left count as another's
	mostPassed = 1 << 14 // revisions in one run of the writer's own; past it, they count as old
)

// A Blind save is one whose writer is not known to have seen the text that it replaces.
type Blind struct {
	Text    lines.Text
	Now     time.Time
	Foreign func(Revision) bool // for one made here: whether another session made it
}

// Drops returns the lines of the replaced revision that another machine or session added in the last day, and
// that the save has in no form. A change that only reached this machine in that time counts too.
func (b Blind) Drops(n *Note, old Revision) []lines.Placed {
	body, here := n.Body(old.Body)
	present := lines.Of(body)
	if !here {
		return nil
	}
	t := tracer{Blind: b, Note: n, fresh: b.Text.Without(present)}
	if arrived := time.Unix(0, n.File().Stat.Ctime); !old.Local && t.recent(arrived) && len(t.earlier(old)) > 0 {
		old.Time = arrived
	}
	t.trace(old, present, present.Without(b.Text))
	if len(t.lost) == 0 {
		return nil
	}
	return lines.Place(body, t.lost, b.Text)
}

// A tracer follows the lines that a save removes back to the revisions that added them.
type tracer struct {
	Blind
	*Note
	fresh, lost lines.Text
	traced      int64
}

func (t *tracer) recent(when time.Time) bool { return t.Now.Sub(when) < justAdded }

func (t *tracer) trace(rev Revision, text, removed lines.Text) {
	first, recent := t.runFrom(rev)
	if len(removed) == 0 || !recent {
		return
	}
	var before lines.Text
	var parents []Revision
	if t.traced += rev.Size + 1<<10; t.traced <= mostTraced {
		parents = t.earlier(first)
	}
	for _, parent := range parents {
		var older lines.Text
		before, _ = t.other(parent).Lines(parent.ID)
		removed, older = removed.Split(text.Without(before))
		t.trace(parent, before, older)
	}
	if t.anothers(rev) || parents == nil && t.traced > mostTraced {
		// A line that the revision replaced is no edit of what replaced it.
		back, fresh := t.fresh.Split(before.Without(text))
		removed, fresh = lines.Change{Old: before, New: text}.Unedited(removed, fresh, lines.Loose)
		t.fresh, t.lost = append(fresh, back...), append(t.lost, removed...)
	}
}

// anothers reports whether the lines that a revision adds are someone else's. A merge that adds any has
// them from a side whose text is no longer here.
func (t *tracer) anothers(rev Revision) bool {
	return !rev.Local || rev.Kind == note.Merge || t.Foreign(rev)
}

// runFrom goes back through the writer's own revisions, whose texts need not be read, and returns the first
// of them. It reports false if nothing that another writer added there or before can be recent.
func (t *tracer) runFrom(rev Revision) (first Revision, recent bool) {
	for range mostPassed {
		if !t.recent(rev.Time) || t.anothers(rev) || len(rev.Parents) != 1 || rev.Move != "" {
			return rev, t.recent(rev.Time)
		}
		parent, known := t.other(rev).Revision(rev.Parents[0])
		if !known || t.anothers(parent) {
			return rev, true
		}
		rev = parent
	}
	return rev, false
}

func (t *tracer) other(rev Revision) *Note { return t.store.Other(rev.Path) }

// earlier returns a revision's nearest ancestors whose text is here. Only heads are fetched, so those
// between are other machines'. A note that was moved goes on under its old name.
func (t *tracer) earlier(rev Revision) (found []Revision) {
	// The queue gains the moves whose own text was never fetched.
	for i, queue := 0, (Version{rev}); i < len(queue); i++ {
		n, from := t.other(queue[i]), queue[i].Parents
		if arrival := queue[i]; arrival.HasBody() && arrival.Move != "" {
			n, from = t.store.Other(arrival.Move), nil
			log := n.Log()
			if left := otherHalf(log, arrival); left >= 0 {
				from = log[left].Parents
			}
		}
		n.walk(from, func(old Revision) bool {
			switch _, here := n.Body(old.Body); {
			case !old.HasBody(), !here && old.Move == "":
				return true
			case !here && !queue.Has(old.ID):
				queue = append(queue, old)
			case here && !slices.ContainsFunc(found, func(f Revision) bool { return f.Body == old.Body }):
				found = append(found, old)
			}
			return false
		})
	}
	return found
}
