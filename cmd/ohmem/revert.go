package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/linked"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/shell"
	"ohmem/sync"
	"ohmem/sync/hint"
)

func (c *cli) revertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: `revert NOTE@REV... [--dry-run]
revert --session ID [--dry-run]`,
		Short: "undo some changes, or an agent's session, and keep later work",
		Long: `Undo some revisions, or all that one session did, and keep every other change.

Notes that they created are deleted, and notes that they deleted or renamed come
back. If later work overlaps a change, that note is named and left alone, and
the exit status is 3. A revert makes new revisions, so you can undo it too.`,
		Example: `ohmem revert plan.md@3f9c
ohmem revert --session 5f3a09c1 --dry-run`,
		Args:              cobra.MatchAll(takes(0, math.MaxInt), notEmpty("session")),
		ValidArgsFunction: c.completeHistory,
	}
	r := ops.RevertRequest{Program: program}
	cmd.Flags().StringVar(&r.Session, "session", "", "undo the session whose id starts with `ID`")
	cmd.Flags().BoolVar(&r.DryRun, "dry-run", false, "only show what would change")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (len(args) > 0) == (r.Session != "") {
			return usagef("give either NOTE@REV or --session ID")
		}
		vault, err := c.vault()
		if err != nil {
			return err
		}
		if r.Revisions, err = vault.refs(args); err != nil {
			return err
		}
		defer warnOfLinkedWork(cmd.Context(), c.stderr, vault.Client, r.Session)
		reversals, err := daemon.Call(cmd.Context(), vault.Client, daemon.Revert, r)
		if err != nil {
			return err
		}
		defer c.warnOfUnclaimed(cmd.Context(), r.Session)
		return c.printReversals(reversals, r.DryRun)
	}
	return cmd
}

func (c *cli) warnOfUnclaimed(ctx context.Context, start string) {
	if start == "" {
		return
	}
	log, _ := call(ctx, c, daemon.Log, daemon.LogRequest{}) // the revert has just read it
	session, _ := ops.FindSession(log, start)
	if notes := ops.Unclaimed(log, session); session != "" && len(notes) > 0 {
		err := fmt.Errorf("around the time of that session, %s changed while not mounted, such as %s; the writer is unknown, so those changes are not undone", count(len(notes), "note"), notes[0])
		c.stderr.warning(hint.With(err, "`ohmem log --patch` shows those changes, and `ohmem revert NOTE@REV` undoes one"))
	}
}

// warnOfLinkedWork leaves the undoing to the user, since a linked vault may be shared with other people.
func warnOfLinkedWork(ctx context.Context, o output, own daemon.Client, start string) {
	if start == "" {
		return
	}
	links, _ := own.Project.Links() // doctor and the index report a broken list
	for _, a := range linked.Ask(ctx, own.Home, links, func(ctx context.Context, _ settings.Link, c daemon.Client) ([]sync.Revision, error) {
		return daemon.Call(ctx, c, daemon.Log, daemon.LogRequest{})
	}) {
		if session, err := ops.FindSession(a.Value, start); err == nil {
			err = fmt.Errorf("that session also changed the linked vault %s, which stays as it is", a.Name)
			o.warning(hint.With(err, "run `%s`", a.Command("revert", "--session", session)))
		}
	}
}

func (v vault) refs(args []string) (refs []ops.Ref, err error) {
	for _, arg := range args {
		path, id, err := v.noteAt(arg)
		if err != nil {
			return nil, err
		}
		if id == "" {
			return nil, usagef("%s names no revision: write NOTE@REV, with an id from `ohmem log`", arg)
		}
		refs = append(refs, ops.Ref{Path: path, Revision: id})
	}
	return refs, nil
}

func (c *cli) printReversals(reversals []ops.Reversal, dryRun bool) error {
	var undecided []ops.Reversal
	for _, r := range reversals {
		if r.Obstacle != "" {
			undecided = append(undecided, r)
			continue
		}
		c.stdout.line("%s", reversalWords(r, dryRun))
		if err := c.stdout.diff(r.Diff); err != nil {
			return err
		}
	}
	if len(reversals) == 0 {
		c.stderr.line("nothing to revert: those changes are no longer in the notes")
	}
	for _, r := range undecided {
		c.stderr.line("cannot revert %s, which stays as it is: %s", r.Path, r.Obstacle)
	}
	if len(undecided) == 0 {
		return nil
	}
	c.stderr.hint("`ohmem log --patch " + shell.Quote(undecided[0].Path) + "` shows each change, so that you can edit the note yourself")
	return exitConflicts
}

func reversalWords(r ops.Reversal, dryRun bool) string {
	did, would, what := "reverted", "would revert", r.Path
	switch {
	case r.To == "":
		did, would = "deleted", "would delete"
	case r.Undelete:
		did, would, what = "brought back", "would bring back", r.To
	case r.To != r.Path:
		did, would, what = "moved", "would move", r.Path+" back to "+r.To
	}
	if dryRun {
		return would + " " + what
	}
	return did + " " + what
}
