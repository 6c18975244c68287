package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

func (c *cli) resolveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: `resolve NOTE... --mine | --theirs | --merge
resolve --all --mine | --theirs | --merge`,
		Short: "settle conflicts, or put back dropped lines",
		Long: `Settle conflicts for every machine, or put back lines that a save dropped. The
losing version stays in the history and the backups.

To combine versions by hand, edit the note and then use --mine. To settle one
version only, name its file, such as NAME.conflict.md. --merge merges every
version that it can, and says which are left. The exit status is 3 while any
conflict remains.

Deleting NAME.conflict.md does the same as --mine. Moving it over NAME.md does
the same as --theirs.

If status lists a note as dropped, --merge puts the lines back and keeps the
save's other changes, and --mine accepts the loss. If that note is also in
conflict, run resolve twice: the conflict is settled first. --all leaves dropped
lines alone.`,
		Example: `ohmem resolve plan.md --theirs
ohmem resolve --all --merge`,
		Args:              exclusive("mine", "theirs", "merge"),
		ValidArgsFunction: c.completeUnresolved,
	}
	f := cmd.Flags()
	choices := map[sync.Choice]*bool{
		sync.KeepMine:   f.Bool("mine", false, "keep the note as it is here"),
		sync.TakeTheirs: f.Bool("theirs", false, "take the other version"),
		sync.MergeBoth:  f.Bool("merge", false, "merge the versions, or put dropped lines back"),
	}
	all := f.Bool("all", false, "every note in conflict")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r := ops.ResolveRequest{Paths: args, All: *all, Program: program}
		for choice, given := range choices {
			if *given {
				r.Choice = choice
			}
		}
		switch {
		case r.All == (len(args) > 0):
			return usagef("name the notes to settle, or give --all")
		case r.Choice == "":
			return usagef("say how to settle it: --mine, --theirs or --merge")
		}
		return c.resolve(cmd.Context(), r)
	}
	return cmd
}

func (c *cli) resolve(ctx context.Context, r ops.ResolveRequest) error {
	vault, err := c.vault()
	if err != nil {
		return err
	}
	r.Paths, err = vault.notes(r.Paths)
	if err != nil {
		return err
	}
	resolved, err := daemon.Call(ctx, vault.Client, daemon.Resolve, r)
	if err != nil {
		return err
	}
	for _, rev := range resolved.Settled {
		printSettled(c.stdout, resolved, rev, r.Choice)
	}
	printStillDropped(c.stderr, resolved)
	return c.reportUnsettled(resolved)
}

func printSettled(o output, resolved ops.Resolved, rev sync.Revision, choice sync.Choice) {
	if did, ok := describeSettledDrop(resolved, rev.Path, choice); ok {
		o.line("resolved %s: %s", rev.Path, did)
		return
	}
	how := map[sync.Choice]string{sync.KeepMine: "kept mine", sync.TakeTheirs: "took theirs", sync.MergeBoth: "merged"}[choice]
	switch partly := hasLeft(resolved, rev.Path); {
	case partly && rev.MovedTo != "":
		o.line("partly resolved %s: merged the versions that could be, into %s", rev.Path, rev.MovedTo)
	case partly:
		o.line("partly resolved %s: merged the versions that could be", rev.Path)
	case rev.MovedTo != "":
		o.line("resolved %s: %s, and it is now %s", rev.Path, how, rev.MovedTo)
	case rev.Deleted:
		o.line("resolved %s: %s, which deletes it", rev.Path, how)
	default:
		o.line("resolved %s: %s", rev.Path, how)
	}
}

func hasLeft(resolved ops.Resolved, path string) bool {
	return slices.ContainsFunc(resolved.Left, func(v sync.Version) bool { return v.Revision.Path == path })
}

func (c *cli) reportUnsettled(resolved ops.Resolved) error {
	code := exitDone
	if len(resolved.Settled)+len(resolved.Unsettled) == 0 {
		c.stderr.line("no conflicts")
	}
	for _, u := range resolved.Unsettled {
		if hasLeft(resolved, u.Path) {
			u.Failure.Next = "" // the list of its siblings has the way out
		} else if u.Failure.Kind == ops.KindConflict && u.Failure.Next == "" {
			u.Failure.Next = chooseHint(u.Path)
		}
		if c.report(about(u.Path, u.Failure)) != exitConflicts || len(resolved.Remaining) == 0 {
			code = exitFailed
		}
	}
	printApart(c.stderr, heading{
		label: c.stderr.paint(red, "left:"),
		hints: []string{siblingHint},
	}, resolved.Left)
	if len(resolved.Remaining) > 0 && code == exitDone {
		c.stderr.line("%s still in conflict", count(len(resolved.Remaining), "note"))
		code = exitConflicts
	}
	return code
}

// about makes sure that an error names its note.
func about(path string, err error) error {
	if strings.Contains(err.Error(), path) {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}
