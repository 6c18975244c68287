package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/shell"
)

func (c *cli) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show NOTE[@REV]",
		Short: "print a note, now or at a revision",
		Long: `Print a note as it is now, or as it was at a revision.

REV is 4 or more digits of an id from the log. Text that is not on this machine
is fetched. A pipe or a file gets the exact bytes. On a terminal, control
characters are escaped. For a note that has grown past 1 MiB, it prints the last
text that was recorded.`,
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
		Long: `Show a note's last change, the change from one revision to now, or the change
between two revisions.

You can also write the first revision as NOTE@REV.`,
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
