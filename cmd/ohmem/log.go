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

// patchesAtOnce bounds the text that one answer holds.
const patchesAtOnce = 100

func (c *cli) logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log [NOTE] [--since TIME] [--session ID] [--author NAME] [--patch] [--json] [--limit N]",
		Short: "list the revisions of one note or of all notes",
		Long: `List revisions, newest first. A note's log follows it through renames. TIME is
written as for ` + "`ohmem restore`" + `.

Each line has the id, the time, the writer, the agent's session and the note.
Marks in parentheses say more: a draft is not published yet, and a forgotten
revision has had its text erased.`,
		Example: `ohmem log plan.md
ohmem log -n 20
ohmem log --session 5f3a09c1 --patch`,
		Args:              cobra.MatchAll(takes(0, 1), notEmpty("since", "session", "author")),
		ValidArgsFunction: upTo(1, c.completeHistory),
	}
	var filter ops.Filter
	since := cmd.Flags().String("since", "", "only revisions made since `TIME`")
	cmd.Flags().StringVar(&filter.Session, "session", "", "only the session whose id starts with `ID`")
	cmd.Flags().StringVar(&filter.Author, "author", "", "only authors whose name contains `NAME`")
	patch := cmd.Flags().BoolP("patch", "p", false, "show what each revision changed")
	asJSON := jsonFlag(cmd)
	limit := cmd.Flags().Uint32P("limit", "n", 0, "list only the newest `N`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *since != "" {
			if filter.Since, err = parseSince(*since, time.Now()); err != nil {
				return err
			}
		}
		log, err := c.log(cmd.Context(), args, filter, int(*limit))
		switch {
		case err != nil:
			return err
		case *patch:
			return c.printPatches(cmd.Context(), log, *asJSON)
		case *asJSON:
			return printJSON(c.stdout, log)
		}
		printLog(c.stdout, log)
		return nil
	}
	return cmd
}

func (c *cli) log(ctx context.Context, args []string, filter ops.Filter, limit int) ([]sync.Revision, error) {
	vault, err := c.vault()
	if err != nil {
		return nil, err
	}
	var r daemon.LogRequest
	if filter == (ops.Filter{}) {
		r.Limit = limit
	}
	if len(args) > 0 {
		if r.Path, err = vault.note(args[0]); err != nil {
			return nil, err
		}
	}
	log, err := daemon.Call(ctx, vault.Client, daemon.Log, r)
	if err == nil && filter.Session != "" {
		filter.Session, err = ops.FindSession(log, filter.Session)
	}
	if log = filter.Apply(log); limit > 0 {
		log = log[:min(limit, len(log))]
	}
	return log, err
}

func printLog(o output, log []sync.Revision) {
	rows := make([][]string, len(log))
	for i, r := range log {
		rows[i] = []string{ops.Short(r.ID), r.Time.Local().Format(stamp), ops.Writer(r), ops.ShortSession(r.Session), r.Path, marks(r)}
	}
	o.table("", []style{yellow, faint, plain, faint, bold, cyan}, rows)
}

func marks(r sync.Revision) string {
	if marks := ops.Marks(r); len(marks) > 0 {
		return "(" + strings.Join(marks, ", ") + ")"
	}
	return ""
}

// A patched is a revision with what it changed.
type patched struct {
	sync.Revision
	ops.Patch
}

func (c *cli) printPatches(ctx context.Context, log []sync.Revision, asJSON bool) error {
	var all []patched
	for some := range slices.Chunk(log, patchesAtOnce) {
		patches, err := call(ctx, c, daemon.Patches, ops.PatchesOf(some))
		if err != nil {
			return err
		}
		for i, patch := range patches {
			if asJSON {
				all = append(all, patched{some[i], patch})
			} else if err := printPatch(c.stdout, some[i], patch); err != nil {
				return err
			}
		}
	}
	if asJSON {
		return printJSON(c.stdout, all)
	}
	return nil
}

func printPatch(o output, r sync.Revision, patch ops.Patch) error {
	printLog(o, []sync.Revision{r})
	if patch.Gap != "" {
		o.line("the change cannot be shown: %s", patch.Gap)
	}
	return o.diff(patch.Diff + "\n")
}
