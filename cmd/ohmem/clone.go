package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

func (c *cli) cloneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clone PROJECT DIR [--account NAME]",
		Short: "get a project's notes from the store, without its code",
		Long: `Fetch a project's notes into DIR/.oharness/memory. PROJECT is a name or an id
from ` + "`ohmem projects`" + `.

The first four or more characters of an id are enough. DIR must be new or empty,
and becomes a vault of its own. Nothing is pushed, so a read-only sign-in works.
If the clone is interrupted, or exits 6 because the store lacks some text, run
the same command to continue.`,
		Example: `ohmem clone shop ~/notes/shop
ohmem clone handbook ~/handbook --account team`,
		Args:              cobra.MatchAll(takes(2, 2), notEmpty("account")),
		ValidArgsFunction: completeNameThenDirectory,
	}
	account := accountFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case hasGlobalFlag(cmd):
			return usagef("--global cannot be used with clone; `ohmem clone global DIR` gets a copy of your global notes")
		case args[0] == "" || args[1] == "":
			return usagef("neither PROJECT nor DIR may be empty")
		}
		return cloning{cli: c, project: args[0], dir: args[1], account: *account}.run(cmd.Context())
	}
	return cmd
}

// A cloning is one run of `ohmem clone`, with its arguments as they were typed.
type cloning struct {
	*cli
	project, dir, account string
}

func (c cloning) run(ctx context.Context) error {
	home, err := settings.FindHome()
	if err != nil {
		return err
	}
	clone, err := home.CloneAt(c.dir)
	if err != nil {
		return err
	}
	list, err := listProjects(ctx, home, c.account)
	if err != nil {
		return err
	}
	found, err := list.find(c.project)
	if err != nil {
		return err
	}
	project, err := clone.Start(found.ID, list.account)
	if err != nil {
		return err
	}
	status, err := c.pull(ctx, daemon.Client{Home: home, Project: project})
	if err != nil {
		return err
	}
	c.stdout.line("cloned %s from %s: %s in %s", cmp.Or(found.Name, found.ID), list.place(), count(status.Notes, "note"), project.Memory)
	c.printNext(clone, status)
	if len(status.Held) > 0 {
		return exitDecision
	}
	return clone.Finish()
}

func (c cloning) pull(ctx context.Context, client daemon.Client) (ops.Status, error) {
	bar := newProgress(c.stderr)
	synced, err := daemon.Call(daemon.WithProgress(ctx, bar.show), client, daemon.Sync, ops.SyncRequest{PullOnly: true})
	bar.clear()
	if err != nil {
		c.stderr.line("the clone in %s is not finished; run the same command again to continue", client.Project.Root)
	}
	return synced.Status, err
}

func (c cloning) printNext(clone settings.Clone, status ops.Status) {
	printTrouble(c.stderr, status.Status)
	for _, state := range clone.Earlier() {
		c.stderr.warning(earlierVault(clone.Dir, state))
	}
	dir, readOnly := shell.Quote(clone.Dir), ""
	if status.ReadOnly {
		readOnly = " --read-only"
	}
	c.stdout.line("to keep them in sync:")
	c.stdout.line("  ohmem -C %s mount", dir)
	c.stdout.line("to show them to a project's agents, in that project:")
	c.stdout.line("  ohmem link NAME %s%s", dir, readOnly)
}

func earlierVault(dir, state string) error {
	return hint.With(fmt.Errorf("%s used to hold another vault; the clone does not include its notes, but its history is still on this machine", dir),
		"to recover that vault's unpublished notes, run `mkdir -p OTHER/.oharness && cp %s OTHER/.oharness && ohmem -C OTHER sync --pull`",
		shell.Quote(filepath.Join(state, "identity.local")))
}
