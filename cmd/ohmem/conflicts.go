package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/shell"
)

func (c *cli) conflictsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "conflicts [--json]",
		Short: "show the notes that have more than one version",
		Long: `For each note in conflict, show who wrote each version, the difference, and
whether a merge would settle it. Your version is NAME.md, and the other is
beside it as NAME.conflict.md.`,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		conflicts, err := call(cmd.Context(), c, daemon.Conflicts, daemon.None{})
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c.stdout, conflicts)
		}
		return c.printConflicts(conflicts)
	}
	return cmd
}

func (c *cli) printConflicts(conflicts []ops.Conflict) error {
	if len(conflicts) == 0 {
		c.stderr.line("no conflicts")
	}
	for i, conflict := range conflicts {
		if i > 0 {
			c.stdout.line("")
		}
		if err := printConflict(c.stdout, conflict); err != nil {
			return err
		}
	}
	return nil
}

func printConflict(o output, c ops.Conflict) error {
	o.line("%s", o.paint(bold, c.Path))
	rows := [][]string{versionRow("mine", c.Mine)}
	for _, theirs := range c.Theirs {
		rows = append(rows, versionRow("theirs", theirs))
	}
	o.table("  ", []style{plain, plain, yellow, faint, plain, cyan}, rows)
	for _, theirs := range c.Theirs {
		if err := o.diff(theirs.Diff); err != nil {
			return err
		}
	}
	if c.Mergeable {
		o.line("%s ohmem resolve %s --merge", o.paint(green, "a merge would settle it:"), shell.Quote(c.Path))
		return nil
	}
	o.line("%s %s", o.paint(red, "a merge would not settle it:"), c.Obstacle)
	o.hint(chooseHint(c.Path))
	return nil
}

func chooseHint(path string) string {
	return fmt.Sprintf("edit the note as you want it and run `ohmem resolve %s --mine`, or take --theirs", shell.Quote(path))
}

func versionRow(side string, v ops.Version) []string {
	r := v.Revision
	r.Conflict = false // which goes without saying here
	return []string{side, v.File, ops.Short(r.ID), r.Time.Local().Format(stamp), ops.Author(r), marks(r)}
}
