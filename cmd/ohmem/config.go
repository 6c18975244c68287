package main

import (
	"cmp"
	"context"
	"errors"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

var configCommand = command{
	name: "config", forms: []string{"[KEY [VALUE]]"}, max: 2, completes: completeKeys, firstOnly: true,
	summary: "read or change this vault's settings",
	help: `List this vault's settings with what each is for, print one, or set one. An empty
VALUE brings back the default. A running mount applies the change at once.`,
	examples: []string{"ohmem config", "ohmem config sync.merge auto", "ohmem config account work"},
	define: noFlags(func(ctx context.Context, c *cli, args []string) error {
		v, err := c.settings()
		switch {
		case err != nil:
			return err
		case len(args) == 0:
			return printSettings(c.stdout, v)
		case len(args) == 1:
			setting, err := v.Get(settings.Key(args[0]))
			if err == nil {
				c.stdout.line("%s", setting.Value)
			}
			return err
		}
		if err := v.Set(settings.Key(args[0]), args[1]); err != nil {
			return err
		}
		return daemon.Notify(ctx, v)
	}),
}

// settings returns those of the project's vault, which it starts if there is none.
func (c *cli) settings() (*settings.Vault, error) {
	vault, err := c.startVault()
	if err != nil {
		return nil, err
	}
	return vault.Project.Vault()
}

func printSettings(o output, v *settings.Vault) error {
	list, err := v.List()
	var rows [][]string
	for _, s := range list {
		rows = append(rows, []string{string(s.Key), cmp.Or(s.Value, "(none)"), s.Help})
	}
	o.table("", []style{bold, plain, faint}, rows)
	return err
}

// switchSync does not open the vault, so that switching off works whatever state the cache is in.
func (c *cli) switchSync(ctx context.Context, on, all bool) error {
	scope, flip := "for this vault", c.switchVault
	if all {
		scope, flip = "on this machine", switchMachine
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
	if err := v.SetOff(!on); err != nil {
		return err
	}
	return daemon.Notify(ctx, v)
}

func switchMachine(ctx context.Context, on bool) error {
	home, err := settings.FindHome()
	if err != nil {
		return err
	}
	if err := home.SetOff(!on); err != nil {
		return err
	}
	return daemon.NotifyAll(ctx, home)
}

// stillOff says which other switch keeps this project's vault off, if one does.
func (c *cli) stillOff() *ops.Failure {
	vault, err := c.vault()
	if err != nil {
		return nil
	}
	v, err := vault.Project.Existing()
	if err != nil {
		return nil
	}
	if s, _ := v.Settings(); errors.Is(s.Blocked, sync.ErrOff) {
		return ops.Describe(s.Blocked)
	}
	return nil
}
