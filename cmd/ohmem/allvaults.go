package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"ohmem/cmd/internal/abandon"
	"ohmem/cmd/internal/attention"
	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

const (
	// projectIDVariable names one project, which a command for all of them cannot mean.
	projectIDVariable = "OHMEM_PROJECT_ID"
	// vaultsAtOnce bounds the caches that are open together.
	vaultsAtOnce = 8
	// findLimit is how long a project's disk may take to answer, as a network share may never.
	findLimit = 10 * time.Second
)

// allVaults are those of the home, for a command that must go on when one of them fails.
type allVaults struct {
	*cli
	home *settings.Home
	list []settings.Listed
}

// refuseOneID is for a command that could make a vault's first sync.
func refuseOneID(command string) error {
	if os.Getenv(projectIDVariable) == "" {
		return nil
	}
	refusal := fmt.Errorf("%w: %s is set, and would put the notes of every vault in one project", settings.ErrUsage, projectIDVariable)
	return hint.With(refusal, "run `env -u %s ohmem %s --all`", projectIDVariable, command)
}

func findAllVaults(c *cli) (allVaults, error) {
	if err := os.Unsetenv(projectIDVariable); err != nil {
		return allVaults{}, err
	}
	home, err := settings.FindHome()
	if err != nil {
		return allVaults{}, err
	}
	list, err := home.List()
	return allVaults{c, home, list}, err
}

// client leads to a vault that is still in its place, and else fails with settings.ErrGone.
func (a allVaults) client(ctx context.Context, v settings.Listed) (daemon.Client, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, findLimit, fmt.Errorf("its disk did not answer within %v", findLimit))
	defer cancel()
	project, err := abandon.Start(func() (*settings.Project, error) {
		project, err := v.Project()
		if err == nil {
			_, err = project.Existing() // which brings the home's record up to date, here within the limit
		}
		return project, err
	}).Await(ctx)
	return daemon.Client{Home: a.home, Project: project}, err
}

// fail prints one vault's failure, and returns the code that it calls for.
func (a allVaults) fail(v settings.Listed, err error) exitCode {
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	f := ops.Describe(err)
	f.Message, f.Next = v.Root+": "+f.Message, attention.From(v.Root, f.Next)
	return a.report(f)
}

// forEachVault works on several vaults at once, so that one that hangs holds up no other, and reports on
// them in order. It stops reporting when ctx ends, and still waits for the work to let go of its vaults.
func forEachVault[T any](ctx context.Context, a allVaults, work func(settings.Listed) (T, error), report func(settings.Listed, T, error)) {
	turns := make(chan struct{}, vaultsAtOnce)
	var all []abandon.Future[T]
	for _, v := range a.list {
		all = append(all, abandon.Start(func() (none T, err error) {
			turns <- struct{}{}
			defer func() { <-turns }()
			if ctx.Err() != nil {
				return none, ctx.Err()
			}
			return work(v)
		}))
	}
	for i, v := range a.list {
		if result, err := all[i].Await(context.WithoutCancel(ctx)); ctx.Err() == nil {
			report(v, result, err)
		}
	}
}
