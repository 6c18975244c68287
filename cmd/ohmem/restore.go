package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

func (c *cli) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: `restore NOTE[@REV]
restore --deleted [ID]
restore --at TIME [--dry-run]`,
		Short: "bring back an old version, deleted notes, or an earlier day",
		Long: `Give a note the text of a revision. Without a revision, bring back a deleted
note or undo a note's last change. TIME is an age (90m, 2h, 3d, 1w), yesterday
(at this hour), today (at midnight), a time of day (14:30), or a date with an
optional time (2025-03-01 14:30). It is local time unless it names a zone, as in
RFC 3339.

A restore loses no text, because the history keeps what it replaces. --at prints
the command that undoes it.

When another machine deletes many notes, status reports that with an ID. Give
that ID to --deleted to bring back only those notes. If gc or forget has erased
the text of some notes, the rest come back and the error names the missing ones.`,
		Example: `ohmem restore plan.md
ohmem restore plan.md@3f9c
ohmem restore --at 2h`,
		Args:              cobra.MatchAll(takes(0, 1), exclusive("deleted", "at")),
		ValidArgsFunction: upTo(1, c.completeHistory),
	}
	deleted := cmd.Flags().Bool("deleted", false, "bring back the latest batch of deleted notes, and a held wipe (many deletions)")
	at := cmd.Flags().String("at", "", "return every note to how it was at `TIME`, and delete newer notes")
	dryRun := cmd.Flags().Bool("dry-run", false, "with --at, only list what would change")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var wipe sync.RevisionID
		if *deleted && len(args) > 0 {
			if wipe, err = wipeArgument(args[0], "--deleted"); err != nil {
				return err
			}
			args = nil
		}
		if (len(args) > 0) == (*deleted || cmd.Flags().Changed("at")) {
			return usagef("give one of NOTE, --deleted and --at TIME")
		}
		if *dryRun && !cmd.Flags().Changed("at") {
			return usagef("--dry-run works only with --at TIME")
		}
		r := ops.RestoreRequest{Deleted: *deleted, Wipe: wipe, Program: program}
		if cmd.Flags().Changed("at") {
			r.At, err = parseTime(*at, time.Now())
			if err != nil {
				return err
			}
		}
		if *dryRun {
			return c.planRestore(cmd.Context(), r.At)
		}
		return c.restore(cmd.Context(), r, args)
	}
	return cmd
}

// wipeArgument reads the ID of many deletions by someone else, which follows a flag.
func wipeArgument(arg, flag string) (sync.RevisionID, error) {
	if arg == "" || strings.Trim(arg, "0123456789abcdefABCDEF") != "" {
		return "", usagef("unexpected argument %q: %s takes nothing, or an id that `ohmem status` gives", arg, flag)
	}
	return sync.RevisionID(arg), nil
}

func (c *cli) planRestore(ctx context.Context, at time.Time) error {
	changes, err := call(ctx, c, daemon.PlanRestore, daemon.PlanRestoreRequest{At: at})
	for _, change := range changes {
		if change.Deleted {
			c.stdout.line("would delete %s", change.Path)
		} else {
			c.stdout.line("would restore %s", change.Path)
		}
	}
	if err == nil && len(changes) == 0 {
		c.stderr.line("nothing to restore")
	}
	return err
}

func (c *cli) restore(ctx context.Context, r ops.RestoreRequest, args []string) error {
	vault, err := c.vault()
	if err != nil {
		return err
	}
	if len(args) > 0 {
		r.Path, r.Revision, err = vault.noteAt(args[0])
		if err != nil {
			return err
		}
	}
	before := time.Now()
	made, err := daemon.Call(ctx, vault.Client, daemon.Restore, r)
	if err != nil {
		return err
	}
	// A conflict comes back as a revision for each of its versions.
	var changes []sync.Change
	for _, rev := range slices.CompactFunc(made, func(a, b sync.Revision) bool { return a.Path == b.Path }) {
		changes = append(changes, sync.Change{Path: rev.Path, Deleted: rev.Deleted})
	}
	printRestored(c.stdout, changes)
	if len(made) == 0 {
		c.stderr.line("nothing to restore")
	} else if !r.At.IsZero() {
		c.stderr.line("the notes are as they were at %s", r.At.Local().Format(stamp))
		c.stderr.hint("to undo this, run `ohmem restore --at " + before.Format(time.RFC3339Nano) + "`")
	}
	return nil
}

func printRestored(o output, changes []sync.Change) {
	if isLong(changes) {
		o.line("restored %s%s, which `ohmem log` lists", count(len(changes), "note"), deletions(changes))
		return
	}
	for _, change := range changes {
		if change.Deleted {
			o.line("deleted %s", change.Path)
		} else {
			o.line("restored %s", change.Path)
		}
	}
}
