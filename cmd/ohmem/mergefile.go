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
	return &cobra.Command{
		Use:   "merge-file OURS BASE THEIRS",
		Short: "merge two edits of any Markdown file",
		Long: `Merge two edits of BASE as ` + "`resolve --merge`" + ` would, and print the result. No
file is changed, and no project is needed. If the merge cannot decide, it prints
nothing and the exit status is 3.`,
		Example:           "ohmem merge-file mine.md base.md theirs.md > merged.md",
		Args:              takes(3, 3),
		ValidArgsFunction: upTo(3, completeFiles),
		RunE: func(_ *cobra.Command, args []string) error {
			var texts [3][]byte
			for i, name := range args {
				var err error
				texts[i], err = readNote(name)
				if err != nil {
					return err
				}
			}
			merged, err := sync.Merge(texts[1], texts[0], texts[2])
			if err != nil {
				return err
			}
			return c.stdout.text(string(merged))
		},
	}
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
