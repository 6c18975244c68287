package main

import (
	"context"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
)

// A command is one row of the table.
type command struct {
	name     string
	forms    []string // the synopsis, after the name
	summary  string
	help     string
	examples []string
	hidden   bool

	min, max  int        // how many arguments it takes
	exclusive [][]string // sets of flags of which at most one may be given
	completes completer  // its arguments; nil if there is nothing to offer
	firstOnly bool       // completes is for the first argument alone

	// define declares the flags and returns the action that reads them.
	define func(*pflag.FlagSet) action
}

type action func(ctx context.Context, c *cli, args []string) error

const unlimited = 1 << 30

type group struct {
	title    string
	commands []command
}

var (
	table    []group
	commands []command // every row of table
)

// The table is filled here because some of its rows read it.
func init() {
	table = []group{
		{"Mount and sync", []command{mountCommand, unmountCommand, loginCommand, logoutCommand, syncCommand, statusCommand}},
		{"Conflicts", []command{conflictsCommand, resolveCommand, mergeFileCommand}},
		{"History", []command{logCommand, showCommand, diffCommand, restoreCommand}},
		{"Agents and the page", []command{setupCommand, indexCommand, mcpCommand, pageCommand}},
		{"Upkeep", []command{doctorCommand, configCommand, importCommand, keygenCommand, gcCommand, forgetCommand}},
		{"About", []command{helpCommand, versionCommand, completionCommand, manCommand, completeCommand, daemonCommand, guardCommand}},
	}
	for _, g := range table {
		commands = append(commands, g.commands...)
	}
}

func find(name string) (command, error) {
	nearest, distance := "", 3
	for _, cmd := range commands {
		if cmd.name == name {
			return cmd, nil
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(name), cmd.name); d < distance && !cmd.hidden {
			nearest, distance = cmd.name, d
		}
	}
	if nearest != "" {
		return command{}, usagef("there is no command %q; did you mean %s?", name, nearest)
	}
	return command{}, usagef("there is no command %q", name)
}

func noFlags(act action) func(*pflag.FlagSet) action {
	return func(*pflag.FlagSet) action { return act }
}

func (cmd command) synopsis() []string {
	if cmd.forms == nil {
		return []string{program + " " + cmd.name}
	}
	var lines []string
	for _, form := range cmd.forms {
		lines = append(lines, strings.TrimSpace(program+" "+cmd.name+" "+form))
	}
	return lines
}

// options lists the command's own flags.
func (cmd command) options() (options []*pflag.Flag) {
	flags := newFlagSet()
	cmd.define(flags)
	flags.VisitAll(func(f *pflag.Flag) { options = append(options, f) })
	return options
}

// check refuses a parsed command line that the table rules out.
func (cmd command) check(flags *pflag.FlagSet) error {
	if flags.NArg() < cmd.min {
		return usagef("an argument is missing: %s", cmd.synopsis()[0])
	}
	if flags.NArg() > cmd.max {
		return usagef("unexpected argument %q", flags.Arg(cmd.max))
	}
	for _, set := range cmd.exclusive {
		given := slices.DeleteFunc(slices.Clone(set), func(name string) bool { return !flags.Changed(name) })
		if len(given) > 1 {
			return usagef("--%s cannot be used with --%s", given[0], given[1])
		}
	}
	return nil
}
