package main

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/sync"
)

func (c *cli) gcCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gc [--keep AGE] [--dry-run]",
		Short: "free the space that old text takes",
		Long: `Remove text that was replaced more than AGE ago from the store and the cache.
Also remove old drafts and backups from this machine. AGE is a number and a
unit: s, min, h, d, w, months or y.

The log keeps every entry. Current text, and text that an open conflict needs,
is never removed.

If AGE is under 90 days, ` + "`doctor --deep`" + ` on a machine that still has the text
uploads it again. To erase text for good, use forget.`,
		Example: "ohmem gc --keep 30d --dry-run",
	}
	keep := cmd.Flags().String("keep", fmt.Sprintf("%dd", sync.DefaultKeep/day), "keep text for this `AGE`, such as 12h, 30d or 1y")
	dryRun := cmd.Flags().Bool("dry-run", false, "only say what would be removed")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		age, err := parseKeep(*keep)
		if err != nil {
			return err
		}
		seconds := uint32(min(age.Seconds(), math.MaxUint32))
		reclaimed, err := call(cmd.Context(), c, daemon.GC, daemon.GCRequest{KeepSeconds: &seconds, DryRun: *dryRun})
		switch {
		case err != nil:
			return err
		case *dryRun:
			c.printReclaimed("would remove", reclaimed)
		default:
			c.printReclaimed("removed", reclaimed)
		}
		return nil
	}
	return cmd
}

func (c *cli) printReclaimed(verb string, r sync.Reclaimed) {
	from := func(place, thing string, s sync.Space) {
		c.stdout.line("%s %s (%s) from the %s", verb, count(s.Count, thing), humanize.IBytes(uint64(s.Bytes)), place)
	}
	if r.StoreSkipped == "" {
		from("store", "text", r.Store)
	} else {
		c.stdout.line("left the store alone: %s", r.StoreSkipped)
	}
	from("cache", "text", r.Cache)
	from("backups", "file", r.Backups)
}
