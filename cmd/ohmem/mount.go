package main

import (
	"cmp"
	"context"
	"errors"
	iofs "io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
)

func (c *cli) mountCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: `mount [DIR] [--foreground] [--allow-other]
mount --all`,
		Short: "serve the notes, record every save and keep them in sync",
		Long: `Mount a project's .oharness/memory over itself, creating it if need be, and
return once it is ready. From then on every save is a revision, and once you have
signed in, notes sync by themselves. DIR is the project or its memory directory.

The plain files are always current, also if the daemon is killed.`,
		Example: `ohmem mount
ohmem mount ~/src/shop`,
		Args:              cobra.MatchAll(takes(0, 1), exclusive("foreground", "all"), exclusive("allow-other", "all")),
		ValidArgsFunction: upTo(1, completeDirectories),
	}
	foreground := cmd.Flags().BoolP("foreground", "f", false, "stay in the foreground and print the log; Ctrl-C unmounts")
	all := cmd.Flags().Bool("all", false, "mount every vault that was left mounted, as after a reboot")
	allowOther := cmd.Flags().Bool("allow-other", false, "let root and other users in, as file modes allow; kept until --allow-other=false")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("allow-other") {
			allowOther = nil // the last choice holds
		}
		switch {
		case *all && len(args) > 0:
			return usagef("--all takes no directory")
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
	if err := vault.Home.CheckWritable(); err != nil {
		return err
	}
	if err := (firstSync{cli: c}).check(ctx, vault.Project); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := []string{self, "daemon", vault.Project.Checkout}
	if allowOther != nil {
		command = append(command, strconv.FormatBool(*allowOther))
	}
	status, err := daemon.Start(ctx, vault.Client, command)
	if err == nil {
		c.printStarted("mounted", status)
	}
	return err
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
	vaults = slices.DeleteFunc(vaults, func(v settings.Known) bool { return !v.Mounted })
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
	switch err := c.mount(ctx, v.Root, nil); {
	case errors.Is(err, iofs.ErrExist):
		c.stderr.line("%s is already mounted", v.Root)
	case err != nil && ctx.Err() == nil:
		return about(v.Root, err)
	}
	return nil
}
