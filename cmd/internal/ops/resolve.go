package ops

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"ohmem/sync"
)

// A ResolveRequest settles the conflicts of some notes or siblings, or All of them, in one way. Of a
// note that is named and has no conflict, it settles the dropped lines.
type ResolveRequest struct {
	Paths   []string    `json:"paths"`
	All     bool        `json:"all"`
	Choice  sync.Choice `json:"choice"`
	Program string      `json:"program"`
}

// Resolved says what became of each conflict.
type Resolved struct {
	Settled   []sync.Revision `json:"settled"`
	Unsettled []Unsettled     `json:"unsettled"`
	Remaining []string        `json:"remaining"` // every note still in conflict, asked for or not

	Left []sync.Version `json:"left"` // the siblings that a merge left, of notes that had several

	SettledDropped []sync.Dropped `json:"settled_dropped"` // the lines that were put back or given up
	Dropped        []sync.Dropped `json:"dropped"`         // all that are still listed
}

// Unsettled is a note that was left as it was. A merge that cannot decide has the kind [KindConflict].
type Unsettled struct {
	Path    string   `json:"path"`
	Failure *Failure `json:"error"`
}

// Resolve settles what it can; one note's failure does not stop the others.
func (m *Memory) Resolve(r ResolveRequest) (Resolved, error) {
	if r.Choice != sync.KeepMine && r.Choice != sync.TakeTheirs && r.Choice != sync.MergeBoth {
		return Resolved{}, Invalid("the choice is %q, and must be mine, theirs or merge", r.Choice)
	}
	before := m.Vault.Status()
	if r.All {
		r.Paths = before.Conflicts
	}
	var out Resolved
	for _, path := range r.Paths {
		drop, listed := DropOf(before, path)
		if drop.Blocked && !slices.Contains(m.Vault.Status().Conflicts, drop.Path) {
			continue // an earlier name has settled its conflict, and its lines need a choice of their own
		}
		rev, err := m.Vault.Resolve(sync.Edit{Path: path, Program: r.Program}, r.Choice)
		if left := m.LeftBy(r.Choice, path); err == nil || len(left) > 1 && errors.Is(err, sync.ErrConflict) {
			out.Left = append(out.Left, left...)
		}
		if err != nil {
			out.Unsettled = append(out.Unsettled, Unsettled{path, Describe(err)})
			continue
		}
		out.Settled = append(out.Settled, rev)
		if listed && !drop.Blocked {
			out.SettledDropped = append(out.SettledDropped, drop.Dropped)
		}
	}
	after := m.Vault.Status()
	out.Remaining, out.Dropped = after.Conflicts, after.Dropped
	return out, nil
}

// LeftBy returns the siblings that are left, and why, if a choice was to merge all of a note's versions.
func (m *Memory) LeftBy(choice sync.Choice, path string) []sync.Version {
	if choice != sync.MergeBoth || !sync.IsNote(path) {
		return nil
	}
	c, _ := m.Vault.Conflict(path) // it fails only if there is no conflict
	for i, v := range c.Theirs {
		c.Theirs[i].Obstacle = cmp.Or(v.Obstacle, "this version arrived during the merge; merge again")
	}
	return c.Theirs
}

// ResolveWith settles a note's conflict with edited text. e.Base guards against a newer save.
func (m *Memory) ResolveWith(e sync.Edit, body []byte) (sync.Revision, error) {
	written, err := m.Vault.Write(e, body)
	if err != nil || written.Head && !written.Conflict { // keeping mine would now give up any dropped lines
		return written, err
	}
	rev, err := m.Vault.Resolve(sync.Edit{Path: e.Path, Program: e.Program, By: e.By}, sync.KeepMine)
	if errors.Is(err, fs.ErrNotExist) { // the text equals the other version, which settled it
		return written, nil
	}
	return rev, err
}
