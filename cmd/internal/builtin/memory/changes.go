package memory

import (
	"errors"
	"maps"
	"slices"

	"ohmem/cmd/internal/builtin/index"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/told"
	"ohmem/sync"
)

// quotedNotes is how many changed notes may have their lines quoted at once.
const quotedNotes = 8

// A comparison finds what others than an agent's session have done between two listings of the notes.
type comparison struct {
	vault       *sync.Vault
	agent       sync.Process
	before, now told.Notes // before has only the notes that may differ
}

// A trail is a note's lineage, and which of its steps the session took itself.
type trail struct {
	lineage
	own []bool
}

func (c comparison) news() (n index.News) {
	for _, t := range c.trails() {
		change, ok := t.change()
		switch {
		case !ok:
		case len(n.Changes) == quotedNotes:
			n.MoreChanged = append(n.MoreChanged, change.Path)
		case c.addLines(&change, t):
			n.Changes = append(n.Changes, change)
		}
	}
	return n
}

// trails has one for each note that may have changed. A note that has moved is met under its new name alone.
func (c comparison) trails() (all []trail) {
	wentOn := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(c.before)) {
		if t := c.trail(path); len(t.steps) > 0 {
			all = append(all, t)
			wentOn[t.origin.Path] = wentOn[t.origin.Path] || t.origin.Path != path
		}
	}
	all = slices.DeleteFunc(all, func(t trail) bool {
		return t.last().MovedTo != "" && (wentOn[t.last().Path] || c.before[t.last().Path] == "")
	})
	for i, t := range all {
		if path := t.last().Path; t.origin.ID == "" && c.before[path] != "" && !wentOn[path] {
			all[i].origin = sync.Revision{Path: path, ID: c.before[path]} // no way leads back to it
		}
	}
	return all
}

func (c comparison) trail(path string) (t trail) {
	log, _ := c.vault.Log(path, 0) // a note that has no log any more has nothing to tell
	p := newPedigree(log, c.before)
	if present, ok := p.present(path, c.now[path]); ok {
		t.lineage = p.lineage(present)
	}
	for _, r := range t.steps {
		t.own = append(t.own, c.vault.SavedBy(c.agent, r.ID) || r.MovedFrom != "" && c.vault.SavedBy(c.agent, p.departure(r).ID))
	}
	return t
}

// change returns what others have done, without its lines. It is false if that is nothing, or if they made
// and deleted a note that the session never had.
func (t trail) change() (index.Change, bool) {
	change := index.Change{From: t.origin.Path, Path: t.last().Path, Gone: t.last().Deleted}
	for i, r := range t.steps {
		if t.own[i] {
			change.From = r.Path
		} else {
			change.By = r
		}
	}
	return change, change.By.ID != "" && (change.From != "" || !change.Gone)
}

// foreignRuns returns the revisions before and after each run of steps that others took.
func (t trail) foreignRuns() (before, after []sync.Revision) {
	previous := t.origin
	for i, r := range t.steps {
		if !t.own[i] && (i == 0 || t.own[i-1]) {
			before = append(before, previous)
		}
		if !t.own[i] && (i == len(t.steps)-1 || t.own[i+1]) {
			after = append(after, r)
		}
		previous = r
	}
	return before, after
}

// addLines reports whether there is anything to tell.
func (c comparison) addLines(change *index.Change, t trail) bool {
	if change.By.Deleted {
		return true
	}
	starts, ends := t.foreignRuns()
	before, missing := c.texts(starts)
	after, err := c.texts(ends)
	if err = errors.Join(missing, err); err == nil {
		change.Added, change.Removed = note.LinesNotIn(after, before), note.LinesNotIn(before, after)
	}
	return err != nil || change.From != change.Path || !note.ReadAlike(before, after)
}

// texts joins the masked texts of revisions, so that a line which one run adds and another removes cancels out.
func (c comparison) texts(revisions []sync.Revision) (all string, _ error) {
	for _, r := range revisions {
		if r.ID == "" || r.Deleted {
			continue
		}
		body, err := c.vault.Text(r)
		if err != nil {
			return "", err
		}
		all += note.Masked(body) + "\n"
	}
	return all, nil
}
