package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
)

const forgetLimits = `This cannot erase the history of a git store, the old objects of a bucket with
versioning, or the copies on a machine that has not synced since. If the note
held a secret, rotate it.`

func (c *cli) forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget NOTE [--yes]",
		Short: "erase a note's past text everywhere",
		Long: `Erase the text of every past revision of a note from the store, and from the
cache and backups of every machine. The note as it is now stays, so edit or
delete it first. A damaged cache that was set aside is deleted whole, with every
note's unpublished history in it. There is no undo.

` + forgetLimits,
		Args:              takes(1, 1),
		ValidArgsFunction: upTo(1, c.completeHistory),
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask first")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return c.forget(cmd.Context(), args[0], *yes)
	}
	return cmd
}

func (c *cli) forget(ctx context.Context, note string, confirmed bool) error {
	vault, err := c.vault()
	if err != nil {
		return err
	}
	path, err := vault.note(note)
	if err != nil {
		return err
	}
	damaged := vault.damagedCaches()
	question := "Erase all past text of " + path + " from the store and every machine? Its present text stays, and there is no undo."
	if len(damaged) > 0 {
		question += " Damaged caches that were set aside are deleted too, with every note's unpublished history in them."
	}
	if !confirmed && !c.confirm(ctx, question) {
		return cmp.Or(ctx.Err(), ops.WithHint(errors.New("nothing was erased"), "answer yes, or give --yes"))
	}
	erased, err := daemon.Call(ctx, vault.Client, daemon.Forget, daemon.ForgetRequest{Path: path, Program: program})
	c.reportDamagedCaches(path, damaged, vault.damagedCaches())
	if err != nil {
		return err
	}
	c.printReclaimed("erased", erased)
	fmt.Fprintln(c.stderr, "The present text stays, and so does any other version in a conflict.\n"+forgetLimits)
	if found, err := vault.Project.Existing(); err == nil {
		for _, earlier := range found.SetAsideBefore() {
			c.stderr.line("Nor does it reach the vault that was set aside as %s, whose history is in %s, or that vault's store.", earlier.Root, earlier.State)
		}
	}
	return nil
}

// reportDamagedCaches says what became of the caches that were set aside. They all remain if forget
// fails, as it does for a note that only they remember.
func (c *cli) reportDamagedCaches(path string, before, after []string) {
	for _, dir := range before {
		if !slices.Contains(after, dir) {
			c.stderr.line("deleted the damaged cache %s", dir)
		}
	}
	for _, dir := range after {
		c.stderr.line("the damaged cache %s may still hold text of %s; delete that folder to erase it", dir, path)
	}
}

func (v vault) damagedCaches() []string {
	found, err := v.Project.Existing()
	if err != nil {
		return nil // the request reports it
	}
	return found.DamagedCaches()
}
