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

// news has first the notes that the session knew of, so that a moved one is met under its old name.
func (c comparison) news() (n index.News) {
	paths, met := slices.Sorted(maps.Keys(c.before)), map[string]bool{}
	known := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return c.before[path] == "" })
	for _, path := range append(known, paths...) {
		if met[path] || c.before[path] == c.now[path] {
			continue
		}
		change, base, to := c.trace(path)
		met[path], met[to] = true, true
		switch {
		case change.By.ID == "":
		case len(n.Changes) == quotedNotes:
			n.MoreChanged = append(n.MoreChanged, to)
		case c.addLines(&change, base):
			n.Changes = append(n.Changes, change)
		}
	}
	return n
}

// trace returns a note's change without its lines, or none if it is all the session's own; the revision
// that the change was made to; and where the note is now.
func (c comparison) trace(path string) (change index.Change, base sync.Revision, to string) {
	base, to = sync.Revision{Path: path, ID: c.before[path]}, path
	if base.ID != "" {
		change.From = path
	}
	steps := c.steps(path)
	if len(steps) > 0 && steps[0].MovedTo != "" && c.now[steps[0].MovedTo] != "" && c.before[steps[0].MovedTo] == "" {
		to = steps[0].MovedTo
		arrival := c.steps(to)
		if c.isOwn(steps[0]) { // the move, whose two halves are left out
			change.From, steps = to, steps[1:]
			arrival = slices.DeleteFunc(arrival, func(r sync.Revision) bool { return r.MovedFrom == path })
		}
		steps = append(arrival, steps...)
	}
	for len(steps) > 0 && c.isOwn(steps[len(steps)-1]) {
		base, steps = steps[len(steps)-1], steps[:len(steps)-1]
	}
	if i := slices.IndexFunc(steps, func(r sync.Revision) bool { return !c.isOwn(r) }); i >= 0 && steps[i].Deleted == (c.now[to] == "") {
		change.By = steps[i]
	}
	return change, base, to
}

func (c comparison) isOwn(r sync.Revision) bool { return c.vault.SavedBy(c.agent, r.ID) }

// steps lists a note's revisions from the present one back to the one that the session knew, without that.
func (c comparison) steps(path string) (steps []sync.Revision) {
	log, _ := c.vault.Log(path, 0) // a note that has no log any more has nothing to tell
	byID, at := map[sync.RevisionID]sync.Revision{}, c.now[path]
	for _, r := range log {
		if byID[r.ID] = r; at == "" && r.Deleted && r.Head && r.Path == path {
			at = r.ID
		}
	}
	for r, ok := byID[at]; ok && r.ID != c.before[path]; r, ok = byID[r.Parents[0]] {
		if steps = append(steps, r); len(r.Parents) == 0 {
			break
		}
	}
	return steps
}

// addLines reports whether there is anything to tell.
func (c comparison) addLines(change *index.Change, base sync.Revision) bool {
	if change.By.Deleted {
		return true
	}
	after, err := c.vault.Text(change.By)
	var before []byte
	if base.ID != "" && !base.Deleted {
		var missing error
		before, missing = c.vault.Text(base)
		err = errors.Join(err, missing)
	}
	if change.Unreadable = err != nil; err == nil {
		change.Added, change.Removed = index.Differences(note.Masked(before), note.Masked(after))
	}
	return change.Unreadable || change.From != change.By.Path || len(change.Added)+len(change.Removed) > 0
}
