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
		Short: "say where sync stands and what waits for you",
		Long: `Say whether the notes are mounted, where sync stands, and which notes are
pending, in conflict, held or have had lines dropped, each with its way out. It
also counts the files that are not notes, and so stay on this machine. A long
list is summed up, and --json has all of it. It makes no request.

--all gives each vault on this machine a row, from any directory, and exits 1 if
one that is there cannot be asked. --short prints what the last command, mount or
watcher found, as one line for a shell's prompt, or nothing if all is well.`,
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
		label: o.paint(yellow, "local:"), summary: count(len(s.Strays), "file") + " named like conflict siblings",
		hints: []string{"give such a file a name that does not end in .conflict.md"}, whole: wholeStatus,
	}, s.Strays, " is named like a conflict sibling, so it does not sync")
	printOthers(o, "local:", s.OtherFiles, wholeStatus)
	if len(s.OtherFiles) > 0 {
		o.hint("these stay on this machine: only regular files that end in .md, with no hidden part in their path, sync")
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
