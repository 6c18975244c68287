package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"ohmem/sync"
)

var mergeFileCommand = command{
	name: "merge-file", forms: []string{"OURS BASE THEIRS"}, min: 3, max: 3, completes: completeFiles,
	summary: "merge two edits of any Markdown file",
	help: `Merge two edits of BASE as ` + "`resolve --merge`" + ` would, and print the result. No
file is changed, and no project is needed. If the merge cannot decide, it prints
nothing and the exit status is 3.`,
	examples: []string{"ohmem merge-file mine.md base.md theirs.md > merged.md"},
	define: noFlags(func(_ context.Context, c *cli, args []string) error {
		var texts [3][]byte
		for i, name := range args {
			var err error
			if texts[i], err = readNote(name); err != nil {
				return err
			}
		}
		merged, err := sync.Merge(texts[1], texts[0], texts[2])
		if err != nil {
			return err
		}
		return c.stdout.text(string(merged))
	}),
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
