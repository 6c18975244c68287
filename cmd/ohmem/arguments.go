package main

import (
	"slices"

	"github.com/spf13/cobra"
)

// These stand in for cobra's own checks, whose errors cannot be told from a command's failure and so
// would not exit 2.

// takes checks the number of arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return usagef("an argument is missing: %s %s", program, lines(cmd.Use)[0])
		}
		if len(args) > most {
			return usagef("unexpected argument %q", args[most])
		}
		return nil
	}
}

// notEmpty checks that each of the flags, if it is given, has a value. A script's unset variable would
// otherwise select everything.
func notEmpty(flags ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, _ []string) error {
		for _, name := range flags {
			if f := cmd.Flag(name); f.Changed && f.Value.String() == "" {
				return usagef("--%s is empty", name)
			}
		}
		return nil
	}
}

// exclusive checks that at most one of the flags is given.
func exclusive(flags ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, _ []string) error {
		given := slices.DeleteFunc(slices.Clone(flags), func(name string) bool { return !cmd.Flags().Changed(name) })
		if len(given) > 1 {
			return usagef("--%s cannot be used with --%s", given[0], given[1])
		}
		return nil
	}
}
