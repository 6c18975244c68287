package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/setup"
	"ohmem/sync/hint"
)

func (c *cli) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [--agent NAME]... [--yes]",
		Short: "set up a project: mount its notes and connect your agents",
		Long: `Create the project's memory directory, have git ignore it, set up the agents
that are on PATH, and mount the notes. Where there is no FUSE, a background
watcher syncs the plain files instead. It also offers to import the agents' own
notes, to merge edits that do not overlap, and to start again at login.

It says where the notes will sync. Mounting comes last, so Ctrl-C at any
question sends nothing. Without a terminal it prints the commands for its offers
instead of asking.

If a step fails, the others still run, and the exit status is that of the first
failure. A second run changes nothing. With --global it sets up no agent, and
asks which sign-in should sync your global notes.`,
		Example: `ohmem init
ohmem init --agent codex --yes
ohmem --global init`,
	}
	names := cmd.Flags().StringArray("agent", nil, "set up only `NAME`: claude-code, codex, gemini or opencode; repeatable")
	yes := cmd.Flags().BoolP("yes", "y", false, "accept the offers, except those to choose a sign-in or import a shared folder")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		run := initRun{cli: c, yes: *yes}
		if err := run.prepare(*names); err != nil {
			return err
		}
		return run.all(cmd.Context())
	}
	return cmd
}

// An initRun is one run of init.
type initRun struct {
	*cli
	yes     bool
	agents  []setup.Target
	client  daemon.Client
	options setup.Options
	config  *settings.Vault
	wired   []setup.Target // by this run
	changed bool
	code    exitCode // of the first step that failed
}

// prepare starts the vault, once nothing is found wrong with the command or the place.
func (r *initRun) prepare(agentNames []string) (err error) {
	if r.agents, err = setup.ChooseAgents(agentNames); err != nil {
		return usageError(err.Error())
	}
	vault, err := r.startVault()
	if err != nil {
		return err
	}
	project := vault.Project
	if project.Global() && len(agentNames) > 0 {
		return usagef("--agent cannot be used with --global: an agent that is set up in a project already sees your global notes")
	}
	if err := cmp.Or(checkIsProject(vault.Home, project), vault.Home.CheckWritable()); err != nil {
		return err
	}
	r.client, r.options.Project, r.changed = vault.Client, project, project.Identified() != nil
	if r.options.Executable, err = os.Executable(); err != nil {
		return err
	}
	r.stderr.warning(project.WarnOfNewCache())
	r.config, err = project.Vault()
	return err
}

// checkIsProject refuses the places whose memory every folder below them would take for its own.
func checkIsProject(home *settings.Home, p *settings.Project) error {
	var what string
	switch user, _ := os.UserHomeDir(); {
	case p.Root == "/":
		what = "is the root directory"
	case user != "" && p.Root == paths.Resolve(user):
		what = "is your home directory"
	case p.Root == paths.Resolve(home.Dir), filepath.Dir(p.IdentityFile()) == paths.Resolve(home.Dir):
		what = "holds ohmem's own settings"
	default:
		return nil
	}
	return hint.With(fmt.Errorf("%s %s, and not a project", p.Root, what),
		"run `ohmem init` in a project's directory, or `ohmem --global init` for notes that every project sees")
}

// all starts to sync last, so that whoever sees the wrong destination can stop at any question with nothing sent.
func (r *initRun) all(ctx context.Context) error {
	r.step(ctx, r.offerAccount)
	holder, running, err := daemon.Running(ctx, r.client)
	if err == nil && !running {
		err = starter{r.cli, r.client}.check(ctx)
	}
	if err != nil {
		return err
	}
	r.step(ctx, r.showDestination)
	r.step(ctx, r.ignoreNotes)
	r.wireAgents(ctx)
	r.step(ctx, r.offerMerging)
	r.step(ctx, r.offerUnit)
	if running {
		r.step(ctx, func(ctx context.Context) error { return r.keep(ctx, holder) })
	} else {
		r.step(ctx, r.start)
	}
	if ctx.Err() == nil && !r.changed {
		r.stdout.line("nothing was changed")
	}
	return cmp.Or[error](ctx.Err(), r.code)
}

// step reports a failure and lets the run go on, unless it has been interrupted.
func (r *initRun) step(ctx context.Context, do func(context.Context) error) {
	if ctx.Err() != nil {
		return
	}
	if err := do(ctx); ctx.Err() == nil {
		r.code = cmp.Or(r.code, r.report(err))
	}
}

// did prints a change that was made.
func (r *initRun) did(format string, args ...any) {
	r.changed = true
	r.stdout.line(format, args...)
}
