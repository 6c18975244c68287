package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

const (
	tagline  = "keep a project's agent memory in sync, with every save recorded"
	overview = `ohmem serves the Markdown notes in a project's .oharness/memory as a mount,
records every save as a revision, and syncs through storage that you own. Where
two machines disagree, both versions stay on disk until you choose.`
	conventions = `The project is the nearest directory upward that has .oharness/memory, else the
top of the git repository, else the working directory; -C DIR starts from DIR.
NOTE is a path relative to the memory directory, or any path into it. Commands
work whether or not the notes are mounted.`
)

var helpCommand = command{
	name: "help", forms: []string{"[COMMAND]"}, max: 1, completes: completeCommands,
	summary: "list the commands, or explain one",
	help:    "List the commands, or explain one.",
	define: noFlags(func(_ context.Context, c *cli, args []string) error {
		if len(args) == 0 {
			printOverview(c.stdout)
			return nil
		}
		cmd, err := find(args[0])
		if err == nil {
			printHelp(c.stdout, cmd)
		}
		return err
	}),
}

func printOverview(o output) {
	fmt.Fprintf(o, "%s\n\nUsage: ohmem [-C DIR] COMMAND [ARGUMENTS]\n", overview)
	for _, g := range table {
		o.line("\n%s", o.paint(bold, g.title+":"))
		for _, cmd := range g.commands {
			if !cmd.hidden {
				o.line("  %-11s %s", cmd.name, cmd.summary)
			}
		}
	}
	fmt.Fprintf(o, "\n%s\n\n`ohmem COMMAND --help` says more about each.\n", conventions)
}

func printHelp(o output, cmd command) {
	label := "Usage:"
	for _, form := range cmd.synopsis() {
		o.line("%-6s %s", label, form)
		label = ""
	}
	fmt.Fprintf(o, "\n%s\n", cmd.help)
	var rows [][]string
	for _, f := range cmd.options() {
		rows = append(rows, []string{spellFlag(f), flagHelp(f)})
	}
	if rows != nil {
		o.line("\n%s", o.paint(bold, "Flags:"))
		o.table("  ", []style{plain, plain}, rows)
	}
	if cmd.examples != nil {
		o.line("\n%s", o.paint(bold, "Examples:"))
		for _, example := range cmd.examples {
			o.line("  %s", example)
		}
	}
}

// spellFlag gives "--user NAME".
func spellFlag(f *pflag.Flag) string {
	value, _ := pflag.UnquoteUsage(f)
	spelling := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		return "-" + f.Shorthand + ", " + spelling
	}
	return spelling
}

func flagHelp(f *pflag.Flag) string {
	_, help := pflag.UnquoteUsage(f)
	if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "0" && f.DefValue != "[]" {
		help += " (default: " + f.DefValue + ")"
	}
	return help
}
