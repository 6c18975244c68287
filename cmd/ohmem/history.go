package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/shell"
	"ohmem/sync"
)

func (c *cli) logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log [NOTE] [--json] [--limit N]",
		Short: "list the revisions of a note, or of all",
		Long: `List revisions, newest first: the id, when, the program and machine, the note,
and marks. A note's log follows it through moves. A draft is not published, so
only this machine has it.`,
		Example: `ohmem log plan.md
ohmem log -n 20`,
		Args:              takes(0, 1),
		ValidArgsFunction: upTo(1, c.completeHistory),
	}
	asJSON := jsonFlag(cmd)
	limit := cmd.Flags().Uint32P("limit", "n", 0, "list only the newest `N`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		log, err := c.log(cmd.Context(), args, int(*limit))
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c.stdout, log)
		}
		printLog(c.stdout, log)
		return nil
	}
	return cmd
}

func (c *cli) log(ctx context.Context, args []string, limit int) ([]sync.Revision, error) {
	vault, err := c.vault()
	if err != nil {
		return nil, err
	}
	r := daemon.LogRequest{Limit: limit}
	if len(args) > 0 {
		r.Path, err = vault.note(args[0])
		if err != nil {
			return nil, err
		}
	}
	return daemon.Call(ctx, vault.Client, daemon.Log, r)
}

func printLog(o output, log []sync.Revision) {
	rows := make([][]string, len(log))
	for i, r := range log {
		rows[i] = []string{ops.Short(r.ID), r.Time.Local().Format(stamp), ops.Author(r), r.Path, marks(r)}
	}
	o.table("", []style{yellow, faint, plain, bold, cyan}, rows)
}

func marks(r sync.Revision) string {
	if marks := ops.Marks(r); len(marks) > 0 {
		return "(" + strings.Join(marks, ", ") + ")"
	}
	return ""
}

func (c *cli) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show NOTE[@REV]",
		Short: "print a note, now or at a revision",
		Long: `Print a note as it is now, or at a revision: 4 or more digits of an id from the
log. Text that is not on this machine is fetched. A pipe or a file gets the
exact bytes; on a terminal, control characters are spelled out.`,
		Example:           "ohmem show plan.md@3f9c",
		Args:              takes(1, 1),
		ValidArgsFunction: upTo(1, c.completeHistory),
		RunE: func(cmd *cobra.Command, args []string) error {
			vault, err := c.vault()
			if err != nil {
				return err
			}
			path, id, err := vault.noteAt(args[0])
			if err != nil {
				return err
			}
			text, err := daemon.Call(cmd.Context(), vault.Client, daemon.Read, daemon.ReadRequest{Path: path, Revision: id})
			if err != nil {
				return err
			}
			if text.Revision.Deleted {
				return ops.WithHint(fmt.Errorf("revision %s is the deletion of %s, and has no text", ops.Short(text.Revision.ID), path),
					"`ohmem log %s` lists the revisions before it", shell.Quote(path))
			}
			return c.stdout.text(string(text.Body))
		},
	}
}

func (c *cli) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff NOTE [REV [REV]]",
		Short: "show how a note changed",
		Long: `Show a note's last change; with one revision, the change from it to the note as
it is now; with two, from the first to the second.`,
		Example: `ohmem diff plan.md
ohmem diff plan.md 3f9c 81ab`,
		Args:              takes(1, 3),
		ValidArgsFunction: upTo(1, c.completeHistory),
		RunE: func(cmd *cobra.Command, args []string) error {
			vault, err := c.vault()
			if err != nil {
				return err
			}
			r, err := diffRequest(vault, args)
			if err != nil {
				return err
			}
			difference, err := daemon.Call(cmd.Context(), vault.Client, daemon.Diff, r)
			if err != nil {
				return err
			}
			return c.stdout.diff(difference.Text)
		},
	}
}

// diffRequest also takes NOTE@REV for NOTE REV, since show and restore are written so.
func diffRequest(vault vault, args []string) (r ops.DiffRequest, err error) {
	r.Path, r.From, err = vault.noteAt(args[0])
	if err != nil {
		return r, err
	}
	for _, arg := range args[1:] {
		id, err := revisionID(arg)
		switch {
		case err != nil:
			return r, err
		case r.From == "":
			r.From = id
		case r.To == "":
			r.To = id
		default:
			return r, usagef("diff takes two revisions at most")
		}
	}
	return r, nil
}
