package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/setup"
	"ohmem/cmd/internal/shell"
)

func (c *cli) setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup claude-code | codex | gemini | opencode | systemd [--user] [--undo]",
		Short: "connect an agent to the notes, or mount them at login",
		Long: `Add the index of notes and the memory tool to an agent's settings, and let it
use the tool without asking. For systemd, write a user unit that runs
` + "`ohmem mount --all`" + ` at login.

Claude Code's own memory is pointed at the notes too, with an offer to import
what it has. Git is told to ignore the notes, unless it already tracks some.
After --user, ohmem does nothing in projects that have no memory directory.

Your other settings are kept, each change is shown, and a second run does
nothing. ` + "`ohmem init`" + ` sets up every agent that is installed.`,
		Example: `ohmem setup claude-code
ohmem setup gemini --user
ohmem setup codex --undo`,
		Args:      takes(1, 1),
		ValidArgs: []string{string(setup.ClaudeCode), string(setup.Codex), string(setup.Gemini), string(setup.OpenCode), string(setup.Systemd)},
	}
	var o setup.Options
	cmd.Flags().BoolVar(&o.User, "user", false, "set up the agent for all your projects")
	cmd.Flags().BoolVar(&o.Undo, "undo", false, "remove what setup added")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if hasGlobalFlag(cmd) && !strings.EqualFold(args[0], string(setup.Systemd)) {
			return usagef("--global cannot be used to set up an agent: an agent that is set up in a project already sees your global notes")
		}
		return c.setup(cmd.Context(), setup.Target(args[0]), o)
	}
	return cmd
}

func (c *cli) setup(ctx context.Context, target setup.Target, o setup.Options) (err error) {
	o.Executable, err = os.Executable()
	if err != nil {
		return err
	}
	if target != setup.Systemd && !o.User {
		vault, err := c.vault()
		if err != nil {
			return err
		}
		o.Project = vault.Project
	}
	if err := setup.CheckScope(target, o); err != nil {
		return err
	}
	result, err := c.setUpAgent(ctx, target, o)
	if errors.Is(err, setup.ErrTarget) {
		return usageError(err.Error())
	}
	if err != nil {
		return cmp.Or(c.printChanges(result.Changes), err)
	}
	if err := c.printSetup(result); err != nil || result.Import == "" {
		return err
	}
	if isTerminal(os.Stdin) && c.confirm(ctx, "Claude Code has notes for this project in "+result.Import+". Import them?") {
		return c.importFolder(ctx, result.Import)
	}
	c.stderr.hint("to bring in Claude Code's notes for this project, run `ohmem import " + shell.Quote(result.Import) + "`")
	return nil
}

func (c *cli) printSetup(result setup.Result) error {
	if len(result.Changes) == 0 {
		c.stdout.line("nothing to change")
	}
	if err := c.printChanges(result.Changes); err != nil {
		return err
	}
	for _, advice := range result.Advice {
		c.stderr.line("%s", advice)
	}
	for _, problem := range result.Problems {
		c.stderr.warning(problem)
	}
	return nil
}

func (c *cli) printChanges(changes []setup.Change) error {
	for _, change := range changes {
		c.stdout.line("%s %s", change.Action, change.Path)
		if err := c.stdout.diff(change.Diff); err != nil {
			return err
		}
	}
	return nil
}
