package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/shell"
)

// enterDirectory carries out -C and --global. The latter leaves the working directory alone, from which
// the arguments that name files still start.
func (c *cli) enterDirectory(cmd *cobra.Command, _ []string) error {
	if dir := cmd.Flag("directory").Value.String(); dir != "" {
		if err := checkEnterable(dir); err != nil {
			return err
		}
		whole, _ := paths.Absolute(dir) // if it fails, so does entering
		if err := os.Chdir(dir); err != nil {
			return err
		}
		c.stdout.command = program + " -C " + shell.Quote(whole)
	}
	if hasGlobalFlag(cmd) {
		home, err := settings.FindHome()
		if err != nil {
			return err
		}
		c.here, c.stdout.command = home.GlobalRoot(), program+" --global"
	}
	c.stderr.command = c.stdout.command
	return anchorEnvironment()
}

func hasGlobalFlag(cmd *cobra.Command) bool { return cmd.Flag("global").Value.String() == "true" }

// dirArgument returns the project that an optional DIR names.
func (c *cli) dirArgument(args []string) string { return append(args, c.here)[0] }

// checkEnterable refuses a directory in the mount of a daemon that does not run, since entering it would block.
func checkEnterable(dir string) error {
	vault, err := findVault(dir)
	if err != nil {
		return nil //nolint:nilerr // the command reports it, if it needs a vault
	}
	dir, _ = paths.Absolute(dir)
	for _, step := range slices.Backward(paths.Upward(dir, "")) { // from the top, so as to stop short of the mount
		if paths.Resolve(step) == vault.Project.Memory {
			return vault.CheckAnswering(context.Background())
		}
	}
	return nil
}
