package main

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"ohmem/sync"
)

func (c *cli) mergeFileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge-file OURS BASE THEIRS [--strict]",
		Short: "merge two edits of any Markdown file",
		Long: `Merge two edits of BASE and print the result. If they cannot be merged, print
nothing and exit 3.

It changes no file and needs no project. Each file can be up to 1 MiB. It merges
as ` + "`resolve --merge`" + ` does. With --strict it merges as ` + "`sync.merge: auto`" + ` does,
which gives up more often and never writes a line that neither side wrote.`,
		Example:           "ohmem merge-file mine.md base.md theirs.md > merged.md",
		Args:              takes(3, 3),
		ValidArgsFunction: upTo(3, completeFiles),
	}
	strict := cmd.Flags().Bool("strict", false, "merge only what is safe without review")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *strict {
			return c.mergeFiles(sync.MergeStrictly, args)
		}
		return c.mergeFiles(sync.Merge, args)
	}
	return cmd
}

// mergeFiles takes the names in git's order: ours, base, theirs.
func (c *cli) mergeFiles(merge func(base, ours, theirs []byte) ([]byte, error), names []string) error {
	var texts [3][]byte
	for i, name := range names {
		var err error
		texts[i], err = readNote(name)
		if err != nil {
			return err
		}
	}
	merged, err := merge(texts[1], texts[0], texts[2])
	if err != nil {
		return err
	}
	return c.stdout.text(string(merged))
}

// readNote reads a file, or a pipe, that is no larger than a note may be.
func readNote(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, sync.MaxNoteSize+1))
	if len(text) > sync.MaxNoteSize {
		return nil, fmt.Errorf("%s is over the limit of %s for a note", name, humanize.IBytes(sync.MaxNoteSize))
	}
	return text, err
}
