package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
)

func (c *cli) blameCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "blame NOTE [--json]",
		Short: "show who wrote each line of a note",
		Long: `Print each line of a note with the revision, date, writer and session that it
came from.

A line keeps its writer through renames, merges and restores. Earlier text that
is not on this machine is fetched.`,
		Example:           "ohmem blame plan.md",
		Args:              takes(1, 1),
		ValidArgsFunction: upTo(1, c.completeNotes),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		vault, err := c.vault()
		if err != nil {
			return err
		}
		path, err := vault.note(args[0])
		if err != nil {
			return err
		}
		lines, err := daemon.Call(cmd.Context(), vault.Client, daemon.Blame, ops.BlameRequest{Path: path})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(lines, func(l ops.Line) bool { return l.Gap != "" }); i >= 0 {
			defer c.stderr.warning(fmt.Errorf("the writer of some lines is not known: %s", lines[i].Gap))
		}
		if *asJSON {
			return printJSON(c.stdout, lines)
		}
		printBlame(c.stdout, lines)
		return nil
	}
	return cmd
}

func printBlame(o output, lines []ops.Line) {
	rows := make([][]string, len(lines))
	for i, l := range lines {
		text := strings.ReplaceAll(l.Text, "\t", "    ")
		rows[i] = []string{ops.Short(l.Revision), l.Time.Local().Format(time.DateOnly), l.Writer(), ops.ShortSession(l.Session), strconv.Itoa(l.Number), text}
	}
	o.table("", []style{yellow, faint, cyan, faint, faint, plain}, rows)
}
