package ops

import (
	"context"
	"fmt"
	"slices"

	"ohmem/sync"
)

// A SyncRequest asks for one sync, after releasing the held notes that it names.
type SyncRequest struct {
	DryRun         bool     `json:"dry_run"`
	PullOnly       bool     `json:"pull_only"`
	PushOnly       bool     `json:"push_only"`
	Resume         bool     `json:"resume"`
	ConfirmDeletes bool     `json:"confirm_deletes"`
	Allow          []string `json:"allow"`

	AcceptWipe sync.RevisionID `json:"accept_wipe,omitempty"` // ends the report of one by someone else
}

// Synced says what a sync did and what it left.
type Synced struct {
	sync.Report
	Released []string    `json:"released"` // notes that are no longer held
	Allowed  []sync.Held `json:"allowed"`  // what the notes that Allow named were held for
	Status   Status      `json:"status"`
}

// Sync runs one sync. Notes stay released even if the sync then fails. progress may be nil.
func (m *Memory) Sync(ctx context.Context, r SyncRequest, progress func(sync.Progress)) (Synced, error) {
	if r.PullOnly && r.PushOnly {
		return Synced{}, Invalid("a sync cannot be both pull_only and push_only")
	}
	released, allowed, err := m.release(r)
	if err != nil {
		return Synced{}, despite(allowed, err)
	}
	report, err := m.Vault.Sync(ctx, sync.SyncOptions{
		DryRun: r.DryRun, PullOnly: r.PullOnly, PushOnly: r.PushOnly, Resume: r.Resume, Progress: progress,
	})
	status := m.Status()
	for _, held := range status.Held {
		if held.Reason == sync.HoldMissingBody || held.Reason == sync.HoldUnwritable { // its revision came, and its file did not
			report.Pulled = slices.DeleteFunc(report.Pulled, func(c sync.Change) bool { return c.Path == held.Path })
		}
	}
	return Synced{report, released, allowed, status}, despite(allowed, err)
}

func (m *Memory) release(r SyncRequest) (released []string, allowed []sync.Held, err error) {
	if r.DryRun && (r.ConfirmDeletes || len(r.Allow) > 0 || r.AcceptWipe != "") {
		return nil, nil, Invalid("a dry run cannot release held notes or accept deletions")
	}
	if r.AcceptWipe != "" {
		if err := m.Vault.AcceptWipe(r.AcceptWipe); err != nil {
			return nil, nil, err
		}
	}
	for _, path := range r.Allow {
		held, err := m.Vault.AllowShown(sync.Held{Path: path})
		if err != nil {
			return nil, allowed, err
		}
		allowed = append(allowed, held)
	}
	if r.ConfirmDeletes {
		released, err = m.Vault.ConfirmDeletes()
	}
	return append(released, r.Allow...), allowed, err
}

// despite adds to a failure what was allowed before it, which the next sync will publish.
func despite(allowed []sync.Held, err error) error {
	if err == nil {
		return nil
	}
	for _, h := range allowed {
		err = fmt.Errorf("%w; %s stays allowed (%s)", err, h.Path, h.Detail)
	}
	return err
}

// A SwitchRequest turns sync on or off for this vault, or with All for the machine.
type SwitchRequest struct {
	On  bool `json:"on"`
	All bool `json:"all"`
}

// Switch sets the off switch. Switching off returns once this vault has no request in flight.
func (m *Memory) Switch(r SwitchRequest) (Status, error) {
	if err := m.Site.SetOff(!r.On, r.All); err != nil {
		return Status{}, err
	}
	m.Vault.Reload()
	return m.Status(), nil
}
