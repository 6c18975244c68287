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
		Short: "list the agent sessions that changed notes",
		Long: `List the agent sessions that changed notes on any machine, newest first. A
session is one run of an agent.

Each line has the id, the agent, its branch, the times of its first and last
change, and the number of notes. A session includes what the agent saves with
the memory tool. While the notes are mounted, it also includes files that the
agent or its programs write.`,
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
			c.stderr.hint("`ohmem setup` connects an agent; without a mount, only its saves through the memory tool count as part of its session")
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
