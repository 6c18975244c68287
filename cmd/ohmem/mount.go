package main

import (
	"cmp"
	"context"
	"errors"
	iofs "io/fs"
	"slices"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/settings"
)

func (c *cli) mountCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: `mount [DIR] [--foreground] [--allow-other]
mount --all`,
		Short: "mount the notes, record every save and keep them in sync",
		Long: `Mount the project's memory directory over itself, creating it if needed. From
then on every save is recorded. Once you have signed in, the notes sync by
themselves. DIR is the project or its memory directory.

The plain files under the mount stay current, even if the mount's process is
killed. Mounting twice exits 1.

SIGTERM, SIGHUP or Ctrl-C unmounts and pushes, and cuts off programs that are
still using the mount. After SIGTERM or SIGHUP, --all mounts the vault again.`,
		Example: `ohmem mount
ohmem mount ~/src/shop`,
		Args:              cobra.MatchAll(takes(0, 1), exclusive("foreground", "all"), exclusive("allow-other", "all")),
		ValidArgsFunction: upTo(1, completeDirectories),
	}
	foreground := cmd.Flags().BoolP("foreground", "f", false, "stay in the foreground and print the log; Ctrl-C unmounts")
	all := cmd.Flags().Bool("all", false, "restart every mount and background watcher, as after a reboot")
	allowOther := cmd.Flags().Bool("allow-other", false, "let root and other users in; remembered until --allow-other=false")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("allow-other") {
			allowOther = nil // the last choice holds
		}
		switch {
		case *all && len(args) > 0:
			return usagef("--all takes no directory")
		case len(args) > 0 && hasGlobalFlag(cmd):
			return usagef("--global takes no directory")
		case *all:
			return c.mountAll(cmd.Context())
		case *foreground:
			return c.runInForeground(cmd.Context(), c.dirArgument(args), mounting(allowOther))
		}
		return c.mount(cmd.Context(), c.dirArgument(args), allowOther)
	}
	return cmd
}

func (c *cli) mount(ctx context.Context, dir string, allowOther *bool) error {
	vault, err := c.vaultAt(dir, true)
	if err != nil {
		return err
	}
	s := starter{c, vault.Client}
	if err := s.check(ctx); err != nil {
		return err
	}
	return s.mount(ctx, allowOther)
}

func (c *cli) mountAll(ctx context.Context) error {
	home, err := settings.FindHome()
	if err != nil {
		return err
	}
	vaults, err := home.Vaults()
	if err != nil {
		return err
	}
	vaults = slices.DeleteFunc(vaults, func(v settings.Known) bool { return !v.Mounted && !v.Watched })
	if err := refuseOneID("mount"); err != nil && len(vaults) > 1 {
		return err
	}
	if len(vaults) == 0 {
		c.stderr.line("no vault was left mounted")
	}
	code := exitDone
	for _, v := range vaults {
		code = cmp.Or(code, c.report(c.mountAgain(ctx, v)))
	}
	return cmp.Or[error](ctx.Err(), code)
}

func (c *cli) mountAgain(ctx context.Context, v settings.Known) error {
	if v.Gone {
		c.stderr.line("skipped %s: the project is no longer there", v.Root)
		return nil
	}
	vault, err := c.vaultAt(v.Root, true)
	if err == nil {
		err = starter{c, vault.Client}.startAgain(ctx, v.Watched)
	}
	switch {
	case errors.Is(err, iofs.ErrExist):
		c.stderr.line("%s is already mounted", v.Root)
	case err != nil && ctx.Err() == nil:
		return about(v.Root, err)
	}
	return nil
}
