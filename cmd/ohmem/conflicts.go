package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/shell"
)

// maxDiffs is the most other versions of a note whose differences are printed.
const maxDiffs = 3

func (c *cli) conflictsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "conflicts [NOTE...] [--merged] [--json]",
		Short: "show the notes that have more than one version",
		Long: `For each note in conflict, show who wrote each version, how they differ, and
whether a merge would settle it.

Your version is NAME.md. Each other version is a file beside it, called a
sibling, such as NAME.conflict.md. Long lists are shortened. Name a note to see
only that note, or a sibling to compare it with your version. The exit status is
1 if what you name is not in conflict.`,
		Example: `ohmem conflicts plan.md --merged
ohmem conflicts plan.2.conflict.md`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: c.completeConflicts,
	}
	merged := cmd.Flags().Bool("merged", false, "show the merged text instead of the differences")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return c.conflicts(cmd.Context(), ops.ConflictsRequest{Paths: args, Merged: *merged}, *asJSON)
	}
	return cmd
}

func (c *cli) conflicts(ctx context.Context, r ops.ConflictsRequest, asJSON bool) error {
	vault, err := c.vault()
	if err != nil {
		return err
	}
	r.Paths, err = vault.notes(r.Paths)
	if err != nil {
		return err
	}
	conflicts, err := daemon.Call(ctx, vault.Client, daemon.Conflicts, r)
	switch {
	case errors.Is(err, fs.ErrInvalid):
		return ops.WithHint(err, "an earlier version of ohmem may still serve these notes; unmount and mount them again")
	case err != nil:
		return err
	case asJSON:
		return printJSON(c.stdout, conflicts)
	case len(conflicts) == 0:
		c.stderr.line("no conflicts")
	case isLong(conflicts) && len(r.Paths) == 0 && !r.Merged:
		printVerdicts(c.stdout, conflicts)
	default:
		err = printConflicts(c.stdout, conflicts, r.Paths)
	}
	c.stdout.hint(automaticHint(conflicts))
	return err
}

// printVerdicts gives each note one line.
func printVerdicts(o output, conflicts []ops.Conflict) {
	var rows [][]string
	for _, c := range conflicts {
		rows = append(rows, []string{c.Path, count(len(c.Theirs)+1, "version"), verdict(c)})
	}
	o.table("", []style{bold, plain, plain}, rows)
	o.line("%s in conflict", count(len(conflicts), "note"))
	o.hint("`ohmem conflicts NOTE` shows one, and `ohmem resolve --all --merge` merges all that it can")
}

// printConflicts prints each in full. If they were asked for by name, it has those names in the same order.
func printConflicts(o output, conflicts []ops.Conflict, names []string) error {
	for i, c := range conflicts {
		if i > 0 {
			o.line("")
		}
		printVersions(o, c)
		if err := printTexts(o, c); err != nil {
			return err
		}
		name := c.Path
		if len(names) > 0 {
			name = names[i]
		}
		printVerdict(o, c, name)
	}
	return nil
}

func printVersions(o output, c ops.Conflict) {
	o.line("%s", o.paint(bold, c.Path))
	rows := [][]string{versionRow("mine", c.Mine)}
	for _, theirs := range named(c.Theirs) {
		rows = append(rows, versionRow("theirs", theirs))
	}
	o.table("  ", []style{plain, plain, yellow, faint, plain, cyan}, rows)
	if isLong(c.Theirs) {
		o.line("  %s", andMore(len(c.Theirs)-examples, wholeConflicts))
	}
}

func versionRow(side string, v ops.Version) []string {
	r := v.Revision
	r.Conflict = false // which goes without saying here
	return []string{side, v.File, ops.Short(r.ID), r.Time.Local().Format(stamp), ops.Author(r), marks(r)}
}

// printTexts prints the merged text if there is one, and otherwise the differences if they are few.
func printTexts(o output, c ops.Conflict) error {
	switch {
	case c.Merged != nil:
		o.line("%s", o.paint(bold, "merged:"))
		return o.text(strings.TrimSuffix(*c.Merged, "\n") + "\n")
	case len(c.Theirs) > maxDiffs:
		o.hint(fmt.Sprintf("name a version to see how it differs, as in `ohmem conflicts %s`", shell.Quote(c.Theirs[0].File)))
		return nil
	}
	for _, theirs := range c.Theirs {
		if err := o.diff(theirs.Diff); err != nil {
			return err
		}
	}
	return nil
}

func verdict(c ops.Conflict) string {
	switch {
	case c.Mergeable:
		return "a merge would settle it"
	case c.Settles > 0:
		return fmt.Sprintf("a merge would settle %d of the %d other versions", c.Settles, len(c.Theirs))
	}
	return "a merge would not settle it"
}

// printVerdict says what resolving the note or sibling of that name by a merge would do.
func printVerdict(o output, c ops.Conflict, name string) {
	switch label := verdict(c) + ":"; {
	case c.Mergeable:
		o.line("%s ohmem resolve %s --merge", o.paint(green, label), shell.Quote(name))
	case c.Settles > 0:
		o.line("%s ohmem resolve %s --merge", o.paint(yellow, label), shell.Quote(name))
		printApart(o, heading{label: o.paint(red, "does not merge with yours:")}, c.Apart())
	default:
		o.line("%s %s", o.paint(red, label), c.Obstacle)
		if len(c.Theirs) > 1 {
			o.hint(siblingHint)
		} else {
			o.hint(chooseHint(name))
		}
	}
}

const siblingHint = "`ohmem conflicts FILE` shows one of these versions, and `ohmem resolve FILE` with --mine or --theirs settles it"

func chooseHint(path string) string {
	return fmt.Sprintf("edit the note as you want it and run `ohmem resolve %s --mine`, or use --theirs to take the other version", shell.Quote(path))
}

// automaticHint names the setting, if it would have spared the user any of these conflicts.
func automaticHint(conflicts []ops.Conflict) string {
	spared := slices.DeleteFunc(slices.Clone(conflicts), func(c ops.Conflict) bool { return !c.AutoMergeable })
	if len(spared) == 0 {
		return ""
	}
	which := spared[0].Path
	if len(spared) > 1 {
		which = fmt.Sprintf("%d of these notes", len(spared))
	}
	return "`ohmem config sync.merge auto` would have settled " + which + " without asking"
}
