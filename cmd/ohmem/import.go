package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/sync"
)

func (c *cli) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import DIR",
		Short: "bring in a folder of Markdown notes",
		Long: `Copy the Markdown files under DIR into the memory, and leave DIR as it is. Where
a note of that name has other text, the two become a conflict: nothing is
overwritten. Importing twice changes nothing.`,
		Example:           "ohmem import ~/.claude/projects/-home-ada-shop/memory",
		Args:              takes(1, 1),
		ValidArgsFunction: upTo(1, completeDirectories),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.importFolder(cmd.Context(), args[0])
		},
	}
}

func (c *cli) importFolder(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	vault, err := c.startVault()
	if err != nil {
		return err
	}
	imported, err := daemon.Call(ctx, vault.Client, daemon.Import, daemon.ImportRequest{Dir: dir, Program: program})
	if err != nil {
		return err
	}
	c.stdout.line("imported %s, %d already here, %d in conflict",
		count(len(imported.Added), "note"), len(imported.Unchanged), len(imported.Conflicts))
	printTrouble(c.stderr, sync.Status{Conflicts: imported.Conflicts})
	printHeld(c.stderr, "skipped:", imported.Skipped)
	return nil
}
