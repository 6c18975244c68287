package main

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"ohmem/cmd/internal/daemon"
	"ohmem/sync"
)

// A completer offers nothing when it meets an error: there is nowhere to show one.

func completeWords(words ...string) completer {
	return func(context.Context, *cli) offer { return offering(offerWords, words) }
}

func completeFiles(context.Context, *cli) offer { return offer{kind: offerFiles} }

func completeDirectories(context.Context, *cli) offer { return offer{kind: offerDirectories} }

func completeCommands(context.Context, *cli) offer {
	o := offer{kind: offerWords}
	for _, cmd := range commands {
		if !cmd.hidden {
			o.candidates = append(o.candidates, candidate{cmd.name, cmd.summary})
		}
	}
	return o
}

// completeNotes reads the directory, which waits for no lock.
func completeNotes(_ context.Context, c *cli) offer {
	vault, err := c.vault()
	if err != nil {
		return offer{kind: offerNotes}
	}
	var names []string
	_ = fs.WalkDir(os.DirFS(vault.Project.Memory), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && sync.IsNote(path) {
			names = append(names, path)
		}
		return nil
	})
	return offering(offerNotes, names)
}

// completeHistory adds the notes that were deleted lately.
func completeHistory(ctx context.Context, c *cli) offer {
	o := completeNotes(ctx, c)
	log, _ := call(ctx, c, daemon.Log, daemon.LogRequest{Limit: 500})
	for _, r := range log {
		if name := (candidate{text: r.Path}); r.Deleted && !slices.Contains(o.candidates, name) {
			o.candidates = append(o.candidates, name)
		}
	}
	return o
}

func completeConflicts(ctx context.Context, c *cli) offer {
	status, _ := call(ctx, c, daemon.Status, daemon.None{})
	return offering(offerNotes, status.Conflicts)
}

func completeKeys(_ context.Context, c *cli) offer {
	o := offer{kind: offerWords}
	vault, err := c.vault()
	if err != nil {
		return o
	}
	v, err := vault.Project.Existing()
	if err != nil {
		return o
	}
	list, _ := v.List()
	for _, s := range list {
		o.candidates = append(o.candidates, candidate{string(s.Key), s.Help})
	}
	return o
}
