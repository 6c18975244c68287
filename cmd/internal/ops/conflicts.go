package ops

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"ohmem/sync"
)

// A Conflict is a note's versions, with their text and differences.
type Conflict struct {
	Path      string    `json:"path"`
	Mine      Version   `json:"mine"`
	Theirs    []Version `json:"theirs"`
	Mergeable bool      `json:"mergeable"`
	Obstacle  string    `json:"obstacle,omitempty"` // why a merge would not settle it
}

// A Version is one side of a conflict.
type Version struct {
	sync.Version
	Body []byte `json:"-"`              // nil for a deletion
	Diff string `json:"diff,omitempty"` // unified, from mine to this one
}

// Conflicts describes every conflict. It makes no request.
func (m *Memory) Conflicts(ctx context.Context) ([]Conflict, error) {
	conflicts := []Conflict{}
	for _, c := range m.Vault.Conflicts() {
		described, err := m.describe(ctx, c)
		if err != nil {
			return nil, err
		}
		conflicts = append(conflicts, described)
	}
	return conflicts, nil
}

func (m *Memory) describe(ctx context.Context, c sync.Conflict) (Conflict, error) {
	mine, err := m.version(ctx, c.Mine)
	if err != nil {
		return Conflict{}, err
	}
	described := Conflict{Path: c.Path, Mine: mine, Theirs: []Version{}, Mergeable: c.Mergeable, Obstacle: c.Obstacle}
	for _, v := range c.Theirs {
		theirs, err := m.version(ctx, v)
		if err != nil {
			return Conflict{}, err
		}
		theirs.Diff = Unified(mine.File, theirs.File, mine.Body, theirs.Body)
		described.Theirs = append(described.Theirs, theirs)
	}
	return described, nil
}

// version reads one side. Its file may be missing: the conflict was just settled, or the body is held.
func (m *Memory) version(ctx context.Context, v sync.Version) (Version, error) {
	if v.Revision.Deleted {
		return Version{Version: v}, nil
	}
	_, body, err := m.Vault.Read(ctx, v.File, "")
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return Version{Version: v, Body: body}, err
}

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
