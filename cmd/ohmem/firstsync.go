package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// unattendedCheck is how long a script waits for a warning that doctor would repeat anyway.
const unattendedCheck = 10 * time.Second

// A firstSync checks, before a vault's first sync, that the project's id leads to the right notes. If
// it may not, a terminal is asked, and anywhere else the sync goes ahead with a warning.
type firstSync struct {
	*cli
	change settings.Change // what the command is about to set
	dryRun bool            // nothing may be set, so nothing is asked
}

// check is for a command that syncs, or starts a process that does.
func (f firstSync) check(ctx context.Context, project *settings.Project) error {
	v, err := project.Vault()
	if err != nil {
		return nil // the command reports it
	}
	s, ok := v.FirstSync(f.change)
	switch {
	case !ok:
		return nil
	case f.attended():
		return f.ask(ctx, v, s)
	}
	limited, cancel := context.WithTimeout(ctx, unattendedCheck)
	defer cancel()
	if m, _ := v.CheckOrigin(limited, s); m.Found() { // the sync itself reports a store that fails
		f.stderr.warning(hint.With(errors.New(m.Cause()), "%s", m.Remedy(!f.dryRun)))
	}
	return ctx.Err()
}

// checkRunning is for a change that may be the last thing that keeps a running mount or watcher
// from syncing.
func (f firstSync) checkRunning(ctx context.Context, v *settings.Vault) error {
	if _, able := v.FirstSync(settings.Change{}); able || !daemon.Held(v.State) {
		return nil
	}
	return f.check(ctx, v.Project)
}

// checkAllRunning is checkRunning for every vault of a home.
func (f firstSync) checkAllRunning(ctx context.Context, home *settings.Home) error {
	vaults, err := home.Vaults()
	for _, v := range vaults {
		if v.Gone || !daemon.Held(v.State) {
			continue
		}
		if project, unknown := home.Project(v.Root); unknown == nil && err == nil {
			err = f.check(ctx, project)
		}
	}
	return err
}

// ask makes a yes the project's id, so that nobody is asked or warned again.
func (f firstSync) ask(ctx context.Context, v *settings.Vault, s sync.Settings) error {
	m, err := v.CheckOrigin(ctx, s)
	if !m.Found() {
		if err != nil && ctx.Err() == nil {
			f.stderr.line("could not check that the store's notes under this project id belong to this repository; run `ohmem doctor` later to check")
		}
		return ctx.Err()
	}
	f.stderr.line("%s", m.Cause())
	for _, id := range m.Projects {
		if f.confirm(ctx, fmt.Sprintf("Use the notes of project %s in %s?", id, v.Root)) {
			return v.Set(settings.ProjectID, id)
		}
	}
	if len(m.Projects) == 0 && f.confirm(ctx, fmt.Sprintf("Share those notes with %s, so that an edit or a deletion in either project reaches both?", v.Root)) {
		return v.Set(settings.ProjectID, m.ID)
	}
	refusal := fmt.Errorf("%w: nothing was changed or synced", sync.ErrDecision)
	return cmp.Or(ctx.Err(), hint.With(refusal, "%s; then run this command again", m.Remedy(false)))
}

func (f firstSync) attended() bool { return !f.dryRun && canAsk(f.stderr) }

// canAsk reports whether someone would see a question on o, and could answer it.
func canAsk(o output) bool { return o.terminal && isTerminal(os.Stdin) }
