package main

import (
	"cmp"
	"context"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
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

func printSettings(o output, v *settings.Vault) error {
	list, err := v.List()
	var rows [][]string
	for _, s := range list {
		rows = append(rows, []string{string(s.Key), cmp.Or(s.Value, "(none)"), s.Help})
	}
	o.table("", []style{bold, plain, faint}, rows)
	return err
}
