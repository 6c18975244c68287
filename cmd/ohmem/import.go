package main

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/shell"
	"ohmem/sync"
)

func (c *cli) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import DIR [--json]",
		Short: "bring in a folder of Markdown notes",
		Long: `Copy the Markdown files under DIR into the notes. Nothing is overwritten: two
different texts with one name become a conflict.

DIR does not change, and importing twice changes nothing. Symlinked and hidden
folders are not entered. It lists what it left out, and still exits 0.`,
		Example:           "ohmem import ~/.claude/projects/-home-ada-shop/memory",
		Args:              takes(1, 1),
		ValidArgsFunction: upTo(1, completeDirectories),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*asJSON {
			return c.importFolder(cmd.Context(), args[0])
		}
		imported, err := c.callImport(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return printJSON(c.stdout, imported)
	}
	return cmd
}

func (c *cli) importFolder(ctx context.Context, dir string) error {
	imported, err := c.callImport(ctx, dir)
	if err != nil {
		return err
	}
	printImported(c.stdout, c.stderr, imported, dir)
	return nil
}

func printImported(stdout, stderr output, imported sync.Imported, dir string) {
	stdout.line("imported %s, %d already here, %d in conflict",
		count(len(imported.Added), "note"), len(imported.Unchanged), len(imported.Conflicts))
	printTrouble(stderr, sync.Status{Conflicts: imported.Conflicts})
	printLeftBehind(stderr, imported, "ohmem import "+shell.Quote(dir)+" --json")
}

func (c *cli) callImport(ctx context.Context, dir string) (sync.Imported, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return sync.Imported{}, err
	}
	vault, err := c.startVault()
	if err != nil {
		return sync.Imported{}, err
	}
	return daemon.Call(ctx, vault.Client, daemon.Import, daemon.ImportRequest{Dir: dir, Program: program})
}

func printLeftBehind(o output, imported sync.Imported, whole string) {
	printPaths(o, heading{
		label: o.paint(yellow, "skipped:"), summary: count(len(imported.Superseded), "note") + " changed, moved or deleted here since", whole: whole,
		hints: []string{"`ohmem log NOTE` shows what became of it; to have the old text again, copy its file into the memory"},
	}, imported.Superseded, ": the note had this text, and has since been changed, moved or deleted")
	printHeld(o, "skipped:", imported.Skipped, whole)
	printOthers(o, "left behind:", imported.OtherFiles, whole)
	if len(imported.OtherFiles) > 0 {
		o.hint("a file is a note only if it ends in .md and is not hidden or in a hidden folder")
	}
	if slices.ContainsFunc(imported.OtherFiles, func(f sync.OtherFile) bool { return f.Kind != sync.OtherFormat }) {
		o.hint("to bring in the notes of a symlinked or hidden folder, import that folder itself")
	}
}
