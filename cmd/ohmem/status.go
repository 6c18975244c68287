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
		Use:   "status [--json]",
		Short: "say where sync stands and what waits for you",
		Long: `Say whether the notes are mounted, where sync stands, and which notes are
pending, in conflict, held or have had lines dropped, each with its way out. It
makes no request.`,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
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
		c.markShown(cmd.Context(), vault.Client, status.Held)
		if *asJSON {
			return printJSON(c.stdout, status)
		}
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
	for _, stray := range s.Strays {
		o.line("%s %s is named like a conflict sibling, so it does not sync; rename it", o.paint(yellow, "local:"), stray)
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

// printTrouble lists the conflicts and the held notes, with each way out said once.
func printTrouble(o output, s sync.Status) {
	for _, path := range s.Conflicts {
		o.line("%s %s", o.paint(red, "conflict:"), path)
	}
	if len(s.Conflicts) > 0 {
		o.hint("`ohmem conflicts` shows the versions, and `ohmem resolve` settles them")
	}
	printHeld(o, "held:", s.Held)
}

func printHeld(o output, label string, notes []sync.Held) {
	for i, held := range notes {
		o.line("%s %s: %s", o.paint(yellow, label), held.Path, cmp.Or(held.Detail, string(held.Reason)))
		if i+1 == len(notes) || notes[i+1].Hint != held.Hint {
			o.hint(held.Hint)
		}
	}
}
