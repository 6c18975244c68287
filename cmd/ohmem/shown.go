package main

import (
	"context"
	"slices"

	"ohmem/cmd/internal/daemon"
	"ohmem/sync"
)

// shownPerCall keeps a request under the socket's limit, however long the paths are.
const shownPerCall = 100

// markShown goes with printTrouble, and marks only the notes that it names.
func (c *cli) markShown(ctx context.Context, client daemon.Client, held []sync.Held) {
	c.markEachShown(ctx, client, namedHeld(held))
}

// markEachShown tells the vault which findings were printed, so that `sync --allow` covers no others. Asking
// for the status does not count by itself, since completion does that too. A failure is not the command's.
func (c *cli) markEachShown(ctx context.Context, client daemon.Client, held []sync.Held) {
	var shown []sync.Held
	for _, h := range held {
		if h.Revisions != "" {
			shown = append(shown, sync.Held{Path: h.Path, Revisions: h.Revisions})
		}
	}
	for some := range slices.Chunk(shown, shownPerCall) {
		if _, err := daemon.Call(ctx, client, daemon.Shown, daemon.ShownRequest{Held: some}); err != nil {
			c.stderr.line("cannot record which problems in held notes were shown to you: %s", err.Error())
			return
		}
	}
}
