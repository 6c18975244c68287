package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

func (c *cli) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: `status [--all] [--json]
status --short`,
		Short: "show the state of sync and what needs your attention",
		Long: `Show the state of sync, and the notes that are unpublished, in conflict, held
back or missing lines that a save dropped. It does not use the network.

Each problem comes with the command that fixes it. Files that are not notes are
counted too, because they stay on this machine. Long lists are shortened, but
--json is always complete. The exit status is 0 in every state of sync, and 1 if
a vault cannot be asked.

--short prints what the last command, mount or watcher found, so it never waits.
While the notes are mounted, that can be up to 10 seconds old.`,
		Example: `ohmem status --all
PS1='$(ohmem status --short) '$PS1`,
		Args: cobra.MatchAll(takes(0, 0), exclusive("short", "all"), exclusive("short", "json")),
	}
	asJSON := jsonFlag(cmd)
	all := cmd.Flags().Bool("all", false, "every vault on this machine")
	short := cmd.Flags().Bool("short", false, "one line for a shell's prompt, empty when all is well")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *short {
			printShortStatus(cmd.Context(), c.stdout, c.here)
			return nil
		}
		if *all {
			return statusAll(cmd.Context(), c, *asJSON)
		}
		vault, err := c.vault()
		if err != nil {
			return err
		}
		status, err := daemon.Call(cmd.Context(), vault.Client, daemon.Status, daemon.None{})
		if errors.Is(err, settings.ErrNoVault) {
			status, err = c.statusWithoutVault(ops.Describe(err))
		}
		if daemon.OutOfReach(err) && !*asJSON {
			printPlainStatus(cmd.Context(), c.stdout, vault.Client)
		}
		if err != nil {
			return err
		}
		c.stderr.warning(vault.OtherEnvironment(cmd.Context(), occasion(status.Status)))
		if *asJSON {
			c.markEachShown(cmd.Context(), vault.Client, status.Held)
			return printJSON(c.stdout, status)
		}
		c.markShown(cmd.Context(), vault.Client, status.Held)
		printStatus(c.stdout, status)
		return nil
	}
	return cmd
}

// statusWithoutVault answers for a project that has no memory yet, without giving it one.
func (c *cli) statusWithoutVault(why *ops.Failure) (ops.Status, error) {
	vault, err := c.vault()
	if err != nil {
		return ops.Status{}, err
	}
	return ops.Status{
		Place:  ops.Place{Dir: vault.Project.Memory},
		Status: sync.Status{State: sync.Disabled, Cause: why.Message, Hint: why.Next},
	}, nil
}

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print JSON, for scripts")
}

func printJSON[T any](o output, v T) error {
	return daemon.WriteJSON(o, v, "  ")
}

func printStatus(o output, s ops.Status) {
	row := func(label string, st style, value string) {
		o.line("%s %s", o.paint(faint, fmt.Sprintf("%-9s", label)), o.paint(st, value))
	}
	if s.Mounted {
		row("memory", plain, s.Dir+" (mounted)")
	} else {
		row("memory", plain, s.Dir+" (not mounted)")
	}
	row("project", plain, cmp.Or(s.Project, "no id yet"))
	row("remote", plain, describeRemote(s.Place))
	row("notes", plain, fmt.Sprintf("%d, %d pending", s.Notes, s.Pending))
	if !s.LastSync.IsZero() {
		row("synced", plain, humanize.Time(s.LastSync))
	}
	if s.Cause == "" {
		row("state", green, string(s.State))
	} else {
		row("state", yellow, string(s.State)+": "+s.Cause)
	}
	o.hint(s.Hint)
	printTrouble(o, s.Status)
	printDropped(o, s.Status, true)
	printLocal(o, s)
}

// printLocal tells of the files that do not sync.
func printLocal(o output, s ops.Status) {
	printPaths(o, heading{
		label: o.paint(yellow, "local:"), summary: count(len(s.Strays), "file") + " named like conflict files",
		hints: []string{"give such a file a name that does not end in .conflict.md"}, whole: wholeStatus,
	}, s.Strays, " is named like a conflict file, so it does not sync")
	printOthers(o, "local:", s.OtherFiles, wholeStatus)
	if len(s.OtherFiles) > 0 {
		o.hint("these stay on this machine: a file syncs only if it ends in .md and is not a symlink, hidden or in a hidden folder")
	}
}

func describeRemote(p ops.Place) string {
	switch {
	case p.Remote == "":
		return "none"
	case p.ReadOnly:
		return p.Remote + " as " + p.User + " (read-only)"
	}
	return p.Remote + " as " + p.User
}
