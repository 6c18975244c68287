package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// newestSeen is how many revisions are looked for in the source. A store that goes back in time loses its newest.
const newestSeen = 5000

func (c *cli) copyStoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "copy-store --to SIGN_IN",
		Short: "copy this project's published history to another store or key",
		Long: `Copy this project's published history to the store of another sign-in, and
verify the copy. Both sign-ins must have the same user name.

It shows both stores and asks you to type the destination's URL. Unpublished
changes are left out. Every machine keeps syncing with the old store until you
follow the steps that it prints. The old store stays until you delete it.

You can repeat the copy, as after an interruption, until a machine has pushed to
the destination. After that it exits 6. A repeat also removes text that forget
or gc has removed from the source.

It stops if the source has lost a note's current text or recent revisions. It
needs sync to be on and both ends to be writable. If you set
expected_remote_pattern, both URLs must match it.`,
		Example: `ohmem login s3://new --user ada --name new --key-file ~/.oharness/notes.key
ohmem copy-store --to new`,
	}
	to := cmd.Flags().String("to", "", "the name of the `SIGN_IN` to copy to")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *to == "" {
			return usagef("--to must name the sign-in to copy to")
		}
		vault, err := c.vault()
		if err != nil {
			return err
		}
		return (&storeCopy{cli: c, client: vault.Client}).run(cmd.Context(), *to)
	}
	return cmd
}

// A storeCopy is one run of `ohmem copy-store`.
type storeCopy struct {
	*cli
	client   daemon.Client
	to       settings.Account
	from     sync.Pin    // once it has been shown
	standing sync.Status // of the vault, as the copy begins
}

func (s *storeCopy) run(ctx context.Context, to string) error {
	v, err := s.client.Project.Existing()
	if err != nil {
		return err
	}
	if s.to, err = s.client.Home.StoredAccount(to); err != nil {
		return err
	}
	seen, err := s.askVault(ctx)
	if err != nil {
		return err
	}
	bar := newProgress(s.stderr)
	copied, err := sync.StoreCopy{
		Settings: v.Settings, To: s.destination, Seen: seen, Progress: bar.show,
		Confirm: func(from, to sync.Pin) error { return s.confirmEnds(ctx, from, to) },
	}.Run(ctx)
	bar.clear()
	if err != nil {
		return err
	}
	s.printCopied(copied)
	s.printSteps(v.DerivedProjectID())
	return nil
}

func (s *storeCopy) destination() (sync.Remote, error) {
	a, err := s.client.Home.StoredAccount(s.to.Name)
	return a.Remote, err
}

// askVault learns what is unpublished, and returns the newest revisions that are not.
func (s *storeCopy) askVault(ctx context.Context) (published []sync.RevisionID, err error) {
	status, err := daemon.Call(ctx, s.client, daemon.Status, daemon.None{})
	if err != nil {
		return nil, err
	}
	s.standing = status.Status
	log, err := daemon.Call(ctx, s.client, daemon.Log, daemon.LogRequest{Limit: newestSeen})
	for _, r := range log {
		if !r.Draft {
			published = append(published, r.ID)
		}
	}
	return published, err
}

func (s *storeCopy) confirmEnds(ctx context.Context, from, to sync.Pin) error {
	s.from = from
	s.stderr.line("copy the published history of project %s", from.Project)
	s.stderr.line("  from %s", describeEnd(from))
	s.stderr.line("  to   %s", describeEnd(to))
	if from.Key != "" && to.Key == "" {
		s.stderr.warning(errors.New("these notes are encrypted now, and whoever can read the destination will be able to read them"))
	}
	s.printUnpublished()
	fmt.Fprint(s.stderr, "Type the destination's URL to continue: ")
	typed := typedLine(ctx, s.stderr)
	if spells(typed, s.to.Remote) {
		return ctx.Err()
	}
	return cmp.Or(ctx.Err(), hint.With(errors.New("that is not the destination's URL, so nothing was copied"), "run the command again, and type %s", to.URL))
}

func describeEnd(p sync.Pin) string {
	place := p.URL
	if p.Endpoint != "" {
		place += " at " + p.Endpoint
	} else if p.Destination != p.URL {
		place += " (which leads to " + p.Destination + ")"
	}
	if p.Key == "" {
		return place + " as " + p.User + ", not encrypted"
	}
	return place + " as " + p.User + ", encrypted with the key " + p.Key
}

// spells reports whether what was typed is the remote's URL, in any of its spellings.
func spells(typed string, r sync.Remote) bool {
	other := r
	other.URL = typed
	other, err := other.Canonical()
	return err == nil && other.URL == r.URL
}
