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
		Long: `List this vault's settings, print one, or set one. An empty VALUE restores the
default.

A running mount applies the change at once.

The notify key applies to the whole machine, and can be set from any directory.
Its value is a shell command. A mount, a watcher or a sync runs it once for each
new problem: a conflict, a held note, dropped lines, a halted sync, or many
deletions on another machine. The command gets the message on stdin and has a
minute to finish. If it fails, the vault's log says so.`,
		Example: `ohmem config
ohmem config sync.merge auto
ohmem config account work
ohmem config notify 'notify-send ohmem "$(cat)"'`,
		Args:              takes(0, 2),
		ValidArgsFunction: upTo(1, c.completeKeys),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && settings.IsNotify(args[0]) {
				return configNotify(c.stdout, args[1:])
			}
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

// configNotify prints the machine's command or, given one, sets it. It needs no vault.
func configNotify(o output, command []string) error {
	home, err := settings.FindHome()
	if err != nil {
		return err
	}
	if len(command) > 0 {
		return home.SetNotify(command[0])
	}
	setting, err := home.NotifySetting()
	if err != nil {
		return err
	}
	return o.text(setting.Value + "\n")
}

func printSettings(o output, v *settings.Vault) error {
	list, err := v.List()
	if notify, broken := v.NotifySetting(); err == nil {
		list, err = append(list, notify), broken
	}
	var rows [][]string
	for _, s := range list {
		rows = append(rows, []string{string(s.Key), cmp.Or(s.Value, "(none)"), s.Help})
	}
	o.table("", []style{bold, plain, faint}, rows)
	return err
}
