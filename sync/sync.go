package sync

import (
	"context"
	"maps"
	"slices"

	"ohmem/sync/internal/engine"
)

// SyncOptions say what one sync does. The zero value pulls and pushes.
type SyncOptions struct {
	DryRun   bool // only report
	PullOnly bool
	PushOnly bool
	Resume   bool // accept a store that has lost history, and publish that again

	Progress func(Progress) // if set, called once for each body, never concurrently
}

// Progress says how many of the bodies of one stage have been moved.
type Progress struct {
	Stage State `json:"stage"` // Fetching or Pushing
	Done  int   `json:"done"`
	Total int   `json:"total"`
}

// A Report says what a sync did. Its lists are sorted by path.
type Report struct {
	Pulled      []Change `json:"pulled"`
	Pushed      []Change `json:"pushed"`
	Republished []Change `json:"republished"` // what the store had lost
	Created     bool     `json:"created"`     // the store did not have the project
	Joined      bool     `json:"joined"`      // it did, and this was the vault's first sync
}

// A Change is a note that a sync moved.
type Change struct {
	Path    string `json:"path"`
	Deleted bool   `json:"deleted"`
}

// Sync records the latest saves, pulls and pushes. Conflicts and held notes are no error: see
// [Vault.Status].
func (v *Vault) Sync(ctx context.Context, o SyncOptions) (Report, error) {
	if err := v.settle(ctx); err != nil {
		return Report{}, err
	}
	if err := sleep(ctx, v.replica.LossesWait()); err != nil {
		return Report{}, err
	}
	options := engine.Options{DryRun: o.DryRun, PullOnly: o.PullOnly, PushOnly: o.PushOnly, Resume: o.Resume}
	if o.Progress != nil {
		options.Progress = func(stage engine.State, done, total int) { o.Progress(Progress{State(stage), done, total}) }
	}
	r, err := v.engine.Sync(ctx, options)
	return Report{changes(r.Pulled), changes(r.Pushed), changes(r.Republished), r.Created, r.Joined}, err
}

func changes(deleted engine.Changes) []Change {
	return convert(slices.Sorted(maps.Keys(deleted)), func(path string) Change { return Change{path, deleted[path]} })
}

// Run keeps the vault in sync until ctx ends, as far as its settings allow: it pushes shortly after
// each save, and polls often while the notes are in use. Without a mount it also scans for saves.
func (v *Vault) Run(ctx context.Context) {
	defer background(ctx, v.watch)()
	v.engine.Run(ctx)
}

// Touch says that the notes are in use, which wakes a [Vault.Run] that is at rest.
func (v *Vault) Touch() { v.engine.Touch() }

// convert maps a list to one that is never nil.
func convert[From, To any](list []From, f func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = f(item)
	}
	return converted
}
