package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
)

func (c *cli) configCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config [KEY [VALUE]]",
		Short: "read or change this vault's settings",
		Long: `List this vault's settings with what each is for, print one, or set one. An empty
VALUE brings back the default. A running mount applies the change at once.`,
		Example: `ohmem config
ohmem config sync.merge auto
ohmem config account work`,
		Args:              takes(0, 2),
		ValidArgsFunction: upTo(1, c.completeKeys),
		RunE: func(cmd *cobra.Command, args []string) error {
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
			change := settings.Change{Key: settings.Key(args[0]), Value: args[1]}
			if err := (firstSync{cli: c, change: change}).checkRunning(cmd.Context(), v); err != nil {
				return err
			}
			if err := v.Set(settings.Key(args[0]), args[1]); err != nil {
				return err
			}
			return daemon.Notify(cmd.Context(), v)
		},
	}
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
