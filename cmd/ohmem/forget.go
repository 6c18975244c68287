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
		Long: `Erase a note's past text from the store, and from every machine's cache and
backups. The current text stays, so edit or delete the note first. There is no
undo.

This covers the note's earlier and later names too. The other versions in a
conflict stay, so resolve it first.

If ohmem has set a damaged cache aside, forget deletes that whole cache, with
the unpublished history of every note in it. A rebuilt cache does not know a
note that was deleted before it was ever published. For such a note, delete the
damaged cache and the note's backups yourself.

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
			c.stderr.line("Nothing was erased from the vault that was set aside as %s (its history is in %s), or from that vault's store.", earlier.Root, earlier.State)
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
