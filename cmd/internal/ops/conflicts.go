package ops

import (
	"context"
	"errors"
	"io/fs"

	"ohmem/sync"
)

// A Conflict is a note's versions, with their text and differences.
type Conflict struct {
	Path      string    `json:"path"`
	Mine      Version   `json:"mine"`
	Theirs    []Version `json:"theirs"`
	Mergeable bool      `json:"mergeable"`
	Obstacle  string    `json:"obstacle,omitempty"` // why a merge would not settle it
	Settles   int       `json:"settles"`            // how many of Theirs a merge would make one with Mine
	Merged    *string   `json:"merged,omitempty"`   // what a merge would make of mine, if that was asked for

	AutoMergeable bool `json:"auto_mergeable"` // sync.merge is manual, and auto would settle it
}

// Apart returns the versions that would not be merged with this machine's.
func (c Conflict) Apart() (apart []sync.Version) {
	for _, v := range c.Theirs {
		if v.Obstacle != "" {
			apart = append(apart, v.Version)
		}
	}
	return apart
}

// A Version is one side of a conflict.
type Version struct {
	sync.Version
	Body []byte `json:"-"`              // nil for a deletion
	Diff string `json:"diff,omitempty"` // unified, from mine to this one
}

// A ConflictsRequest asks for the conflicts of some notes or siblings, or with none for all. Fields that are
// not set are left out, since an earlier version's daemon refuses them.
type ConflictsRequest struct {
	Paths  []string `json:"paths,omitempty"`
	Merged bool     `json:"merged,omitempty"`
}

// Conflicts describes conflicts, in the order asked for or else by path. It makes no request.
func (m *Memory) Conflicts(ctx context.Context, r ConflictsRequest) ([]Conflict, error) {
	found, err := m.conflictsOf(r.Paths)
	if err != nil {
		return nil, err
	}
	conflicts := []Conflict{}
	for _, c := range found {
		described, err := m.describe(ctx, c)
		if err != nil {
			return nil, err
		}
		if r.Merged && c.Merged != nil {
			described.Merged = new(string(c.Merged))
		}
		conflicts = append(conflicts, described)
	}
	return conflicts, nil
}

func (m *Memory) conflictsOf(paths []string) (conflicts []sync.Conflict, err error) {
	if len(paths) == 0 {
		return m.Vault.Conflicts(), nil
	}
	for _, path := range paths {
		c, err := m.Vault.Conflict(path)
		if err != nil {
			return nil, err
		}
		conflicts = append(conflicts, c)
	}
	return conflicts, nil
}

func (m *Memory) describe(ctx context.Context, c sync.Conflict) (Conflict, error) {
	mine, err := m.version(ctx, c.Mine)
	if err != nil {
		return Conflict{}, err
	}
	described := Conflict{
		Path: c.Path, Mine: mine, Theirs: []Version{},
		Mergeable: c.Mergeable, Obstacle: c.Obstacle, Settles: c.Settles, AutoMergeable: c.AutoMergeable,
	}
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
