package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
)

func (c *cli) sessionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sessions [--json]",
		Short: "list the agents' runs that changed notes",
		Long: `List the sessions that have changed notes, on any machine, the latest first: the
id, the agent, its branch, when it made its first and last change, and how many
notes it changed. A session is one run of an agent. It has what the agent saves
with the tool and, while the notes are mounted, what it or its programs save.`,
		Example: `ohmem sessions
ohmem log --session 5f3a09c1 --patch
ohmem revert --session 5f3a09c1`,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		log, err := call(cmd.Context(), c, daemon.Log, daemon.LogRequest{})
		sessions := ops.Sessions(log)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(c.stdout, sessions)
		case len(sessions) == 0:
			c.stderr.line("no change is known to be from an agent's session")
			c.stderr.hint("`ohmem setup` wires an agent; while the notes are not mounted, only what it saves with the tool is known to be its own")
		}
		printSessions(c.stdout, sessions)
		return nil
	}
	return cmd
}

func printSessions(o output, sessions []ops.Session) {
	rows := make([][]string, len(sessions))
	for i, s := range sessions {
		period := s.First.Local().Format(stamp) + " to " + s.Last.Local().Format(stamp)
		rows[i] = []string{s.ID, cmp.Or(s.Agent, "an agent") + " on " + s.Machine, s.Branch, period, count(len(s.Notes), "note")}
	}
	o.table("", []style{yellow, plain, cyan, faint, bold}, rows)
}
