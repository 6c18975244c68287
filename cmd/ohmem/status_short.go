package main

import (
	"context"
	"strings"

	"ohmem/cmd/internal/attention"
	"ohmem/cmd/internal/daemon"
)

// printShortStatus prints what the vault's holder last recorded. It is for a prompt, so it opens no cache,
// asks no process, writes nothing, and is silent about whatever goes wrong.
func printShortStatus(ctx context.Context, o output, dir string) {
	vault, err := findVault(dir)
	if err != nil {
		return
	}
	listed, ok := vault.Project.Listed()
	if !ok {
		return
	}
	counts := attention.ReadCounts(listed.State)
	counts.Halted = counts.Halted && !listed.Off() // the switch is set without opening the vault
	phrases := counts.Phrases()
	switch presence := daemon.PresenceAt(ctx, listed.State); {
	case presence == daemon.Suspended:
		phrases = append(phrases, "sync suspended")
	case presence == daemon.Absent && listed.Stopped() != nil:
		phrases = append(phrases, "sync stopped")
	}
	if len(phrases) > 0 {
		o.line("ohmem: %s", strings.Join(phrases, ", "))
	}
}
