package main

import (
	"context"
	"fmt"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/setup"
)

// An offer is a change that init makes only if the user wants it.
type offer struct {
	question string
	later    string // how to have it after all, if that is not said elsewhere
	personal bool   // only a person can judge it, so --yes does not accept it
}

func (r *initRun) accepts(ctx context.Context, o offer) bool {
	accepted := r.yes && !o.personal
	if !r.yes && canAsk(r.stderr) {
		accepted = r.confirm(ctx, o.question)
	}
	if !accepted && ctx.Err() == nil {
		r.stderr.hint(o.later)
	}
	return accepted
}

// offerAccount is for the global vault, which syncs only with a sign-in that the user has named.
func (r *initRun) offerAccount(ctx context.Context) error {
	if !r.client.Project.Global() {
		return nil
	}
	if chosen, err := r.config.Get(settings.AccountName); err != nil || chosen.Set {
		return err
	}
	accounts, err := r.client.Home.Accounts()
	for _, a := range accounts {
		question := fmt.Sprintf("Sync your global notes to %s as %s? Say no unless that store is your own.", a.Remote.URL, a.Remote.User)
		if ctx.Err() == nil && r.accepts(ctx, offer{question: question, personal: true}) {
			return r.set(ctx, settings.AccountName, a.Name)
		}
	}
	return err
}

func (r *initRun) offerMerging(ctx context.Context) error {
	if merge, err := r.config.Get(settings.Merge); err != nil || merge.Set {
		return err
	}
	if !r.accepts(ctx, offer{
		question: "When two machines edit different parts of a note, merge the edits without asking?",
		later:    "to merge edits that do not overlap, run `ohmem config sync.merge auto`; set it to `manual` to stop this hint",
	}) {
		return nil
	}
	return r.set(ctx, settings.Merge, "auto")
}

func (r *initRun) set(ctx context.Context, key settings.Key, value string) error {
	if err := (firstSync{cli: r.cli, change: settings.Change{Key: key, Value: value}}).checkRunning(ctx, r.config); err != nil {
		return err
	}
	if err := r.config.Set(key, value); err != nil {
		return err
	}
	r.did("set %s to %s", key, value)
	return daemon.Notify(ctx, r.config)
}

func (r *initRun) offerUnit(ctx context.Context) error {
	if !setup.LacksUnit() || !r.accepts(ctx, offer{
		question: "Have systemd start syncing again at each login?",
		later:    "to start syncing again at each login, run `ohmem setup systemd`",
	}) {
		return nil
	}
	result, err := setup.Run(setup.Systemd, r.options)
	if err == nil && len(result.Changes) > 0 {
		r.did("enabled %s, which starts syncing again at each login", result.Changes[0].Path)
	}
	return err
}
