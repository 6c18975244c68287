package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/shell"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A signInChange says what a login or a logout will do before it does it, and asks if there is a terminal.
type signInChange struct {
	*cli
	home      *settings.Home
	confirmed bool
}

func (c signInChange) announceLogin(ctx context.Context, account settings.Account) error {
	if _, err := account.Remote.KeyFingerprint(); err != nil {
		return err
	}
	isNew, others, err := sync.LookUpUser(ctx, account.Remote)
	if err != nil {
		return err
	}
	f, err := c.home.ForecastLogin(ctx, account, daemon.Held)
	if err != nil {
		return err
	}
	doubtful := isNew && c.printNewUser(account.Remote.User, others)
	replaces := f.Replaced.Name != "" && c.printReplacement(f.Replaced, account)
	c.printStarts(f.Starts)
	c.printStops(f.Stops)
	if !doubtful && !replaces && len(f.Starts)+len(f.Stops) == 0 {
		return nil
	}
	return c.ask(ctx, "Sign in?")
}

// announceLogout asks only about what starts, since stopping is what a logout is for.
func (c signInChange) announceLogout(ctx context.Context, name string) error {
	f, err := c.home.ForecastLogout(ctx, name, daemon.Held)
	if err != nil {
		return err
	}
	c.printStarts(f.Starts)
	for _, e := range f.Stops {
		c.stderr.line("%s %s", c.stderr.paint(yellow, "will pause:"), e.Vault.Root)
	}
	if len(f.Starts) == 0 {
		return nil
	}
	return c.ask(ctx, "Sign out?")
}

func (c signInChange) ask(ctx context.Context, question string) error {
	if c.confirmed || !canAsk(c.stderr) || c.confirm(ctx, question) {
		return nil
	}
	return declined(ctx, "nothing was changed", "answer yes, or give --yes")
}

// declined is the failure of a command whose question was not answered with yes.
func declined(ctx context.Context, message, next string) error {
	return cmp.Or[error](ctx.Err(), &ops.Failure{Kind: ops.KindDecision, Message: message, Next: next})
}

// printNewUser reports whether the name looks like a slip.
func (c signInChange) printNewUser(user string, others []string) bool {
	near := nearestName(user, others)
	if near == "" {
		c.stderr.line("the user name %s is new in this store; use the same one on all your machines", user)
		return false
	}
	c.stderr.warning(fmt.Errorf("the user name %s is new in this store; did you mean --user %s?", user, shell.Quote(near)))
	return true
}

// nearestName returns the known name that is fewest slips from name, or "" if none is near.
func nearestName(name string, known []string) (nearest string) {
	least := 3
	for _, other := range known {
		a, b := strings.ToLower(name), strings.ToLower(other)
		slips := levenshtein.ComputeDistance(a, b)
		if slips == 2 && min(len(a), len(b)) < 5 && strings.Trim(a, b)+strings.Trim(b, a) != "" {
			continue // two slips make one short name of another, unless its letters were only swapped or doubled
		}
		if slips > 2 && (beforeAt(a) == b || beforeAt(b) == a) {
			slips = 2
		}
		if slips < least {
			nearest, least = other, slips
		}
	}
	return nearest
}

func beforeAt(name string) string {
	local, _, _ := strings.Cut(name, "@")
	return local
}

// printReplacement reports whether anything differs.
func (c signInChange) printReplacement(old, next settings.Account) bool {
	differences := settings.Differences(old.Remote, next.Remote)
	if len(differences) == 0 {
		return false
	}
	c.stderr.line("%s the sign-in %s", c.stderr.paint(yellow, "will replace:"), old.Name)
	for _, difference := range differences {
		c.stderr.line("  %s", difference)
	}
	c.stderr.hint("to keep both, give this one another --name")
	return true
}

func (c signInChange) printStarts(starts []settings.Effect) {
	off, _ := c.home.Off() // no vault starts while that file is broken
	for _, e := range starts {
		c.stderr.line("%s %s, with %s as %s", c.stderr.paint(yellow, "will sync:"), e.Vault.Root, settings.Place(e.Remote), e.Remote.User)
		c.stderr.line("  %s", whenItSends(e, daemon.Held(e.Vault.State), off))
		c.stderr.line("  to keep it from syncing, first run `%s`", e.Vault.Command("sync", "off"))
	}
}

func whenItSends(e settings.Effect, running, off bool) string {
	switch {
	case e.Remote.ReadOnly:
		return "it is read-only, so it downloads notes and uploads none"
	case off:
		return "it uploads its notes once sync is on again on this machine"
	case running && !e.ManualPush:
		return "it is running, so it uploads its notes at once"
	case e.ManualPush:
		return "it uploads its notes at the next `ohmem sync`"
	}
	return "it uploads its notes when it is next synced or mounted"
}

func (c signInChange) printStops(stops []settings.Effect) {
	for _, e := range stops {
		if e.Paused == nil {
			c.stderr.line("%s %s, since its sign-in will be read-only", c.stderr.paint(yellow, "will stop uploading:"), e.Vault.Root)
			continue
		}
		c.stderr.line("%s %s", c.stderr.paint(yellow, "will pause:"), e.Vault.Root)
		c.stderr.line("  %s", strings.TrimPrefix(e.Paused.Error(), sync.ErrDecision.Error()+": "))
		c.stderr.hint(hint.Of(e.Paused))
	}
}
