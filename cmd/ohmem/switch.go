package main

import (
	"context"
	"errors"
	"strconv"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// switchSync does not open the vault, so that switching off works whatever state the cache is in.
func (c *cli) switchSync(ctx context.Context, on, all bool) error {
	scope, flip := "for this vault", c.switchVault
	if all {
		scope, flip = "on this machine", c.switchMachine
	}
	if err := flip(ctx, on); err != nil {
		return err
	}
	if !on {
		c.stdout.line("sync is off %s: no request is in flight, and none will be made", scope)
		c.stdout.line("what the store has already accepted stays there")
		return nil
	}
	c.stdout.line("sync is on %s", scope)
	if blocked := c.stillOff(); blocked != nil {
		c.stderr.line("but %s", blocked.Message)
		c.stderr.hint(blocked.Next)
	}
	return nil
}

func (c *cli) switchVault(ctx context.Context, on bool) error {
	v, err := c.settings()
	if err != nil {
		return err
	}
	change := settings.Change{Key: settings.Enabled, Value: strconv.FormatBool(on)}
	if err := (firstSync{cli: c, change: change}).checkRunning(ctx, v); err != nil {
		return err
	}
	if s, ok := v.Joining(change); ok {
		printJoining(c.stdout, v, s)
	} else if s, _ := v.Settings(); on && v.SetAside() && s.Pin.URL != "" {
		c.stdout.line("this vault was set aside, and will sync where it first did: as %s at %s", s.Pin.User, s.Pin.URL)
	}
	if err := v.SetOff(!on); err != nil {
		return err
	}
	return daemon.Notify(ctx, v)
}

func (c *cli) switchMachine(ctx context.Context, on bool) error {
	home, err := settings.FindHome()
	if err != nil {
		return err
	}
	if on {
		change := settings.Change{MachineOn: true}
		if err := (firstSync{cli: c, change: change}).checkAllRunning(ctx, home); err != nil {
			return err
		}
		vaults, _ := home.Present(daemon.Held) // the check has listed them too
		for _, v := range vaults {
			if s, ok := v.Joining(change); ok {
				printJoining(c.stdout, v, s)
			}
		}
	}
	if err := home.SetOff(!on); err != nil {
		return err
	}
	return daemon.NotifyAll(ctx, home)
}

func printJoining(o output, v *settings.Vault, s sync.Settings) {
	o.line("%s has never synced: its first sync will join project %s as %s at %s", v.Root, s.Project, s.Remote.User, settings.Place(s.Remote))
}

// stillOff says which other switch keeps this project's vault off, or what its first sync waits for.
func (c *cli) stillOff() *ops.Failure {
	vault, err := c.vault()
	if err != nil {
		return nil
	}
	v, err := vault.Project.Existing()
	if err != nil {
		return nil
	}
	if s, _ := v.Settings(); errors.Is(s.Blocked, sync.ErrOff) || s.Blocked != nil && s.Pin == (sync.Pin{}) {
		return ops.Describe(s.Blocked)
	}
	return nil
}
