package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

func (c *cli) loginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login URL --user NAME [FLAGS]",
		Short: "sign in to a bucket, a folder or a git repository",
		Long: `Check that a store is reachable, writable and safe to share, and save the
sign-in for every project on this machine. URL is one of:

    file:///PATH             a folder, on another disk or a NAS
    s3://BUCKET[/PREFIX]     R2, S3, MinIO and the like
    git@HOST:PATH            a git repository; also git+ssh://,
                             git+https:// and git+file://

It first lists the vaults that will start to sync or will pause, and what
changes if it replaces a sign-in. On a terminal it then asks, and answering no
exits 6. Without a terminal it goes ahead. Running mounts start to sync at once.

For a bucket, credentials come from the usual AWS places. It saves static keys
from the environment, or the profile's name, so later shells need not set them.`,
		Example: `ohmem login file:///mnt/nas/ohmem --user ada
ohmem login s3://notes --user ada --endpoint https://ID.r2.cloudflarestorage.com
ohmem login git@example.com:ada/notes.git --user ada --name work`,
		Args: takes(1, 1),
	}
	f := cmd.Flags()
	var r sync.Remote
	f.StringVar(&r.User, "user", "", "your `NAME` in the store; use the same on every machine")
	name := f.String("name", settings.DefaultAccount, "call it `SIGN_IN`, so that you can keep several")
	f.StringVar(&r.Endpoint, "endpoint", "", "the `URL` of an S3 service other than AWS")
	f.StringVar(&r.Region, "region", "", "the bucket's `REGION`")
	f.StringVar(&r.Profile, "profile", "", "take credentials from this AWS `PROFILE`")
	f.StringVar(&r.KeyFile, "key-file", "", "encrypt end to end with the key in `FILE`; see keygen")
	f.BoolVar(&r.ReadOnly, "read-only", false, "never write to the store")
	f.BoolVar(&r.InsecureHTTP, "insecure-http", false, "allow plain HTTP to another machine")
	yes := f.Bool("yes", false, "do not ask first")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.URL = args[0]
		if r.User == "" {
			return usagef("--user NAME is missing: choose a name, and use the same one on all your machines")
		}
		return c.login(cmd.Context(), *name, r, *yes)
	}
	return cmd
}

func (c *cli) login(ctx context.Context, name string, r sync.Remote, confirmed bool) error {
	home, err := settings.FindHome()
	if err != nil {
		return err
	}
	account, warning, err := settings.NewAccount(name, r)
	if err != nil {
		return err
	}
	if err := (signInChange{c, home, confirmed}).signIn(ctx, account); err != nil {
		return err
	}
	c.stdout.line("signed in to %s", describeSignIn(account.Remote))
	if warning != "" {
		c.stderr.warning(errors.New(warning))
	}
	c.explainSignIns(home)
	if command := home.GlobalAwaits(account); command != "" {
		c.stderr.line("your global notes stay on this machine; if this store is your own, `%s` syncs them", command)
	}
	if err := daemon.NotifyAll(ctx, home); err != nil {
		return err
	}
	daemon.CompareEnvironments(ctx, home, c.stderr.warning)
	return nil
}

func describeSignIn(r sync.Remote) string {
	text := r.URL + " as " + r.User
	if r.ReadOnly {
		text += ", read-only"
	}
	if r.KeyFile != "" {
		text += ", encrypted"
	}
	return text
}

// signIn asks before it probes, since even a probe writes to the store.
func (c signInChange) signIn(ctx context.Context, account settings.Account) error {
	home := c.home
	if err := cmp.Or(home.CheckLocation(), home.CheckWritable()); err != nil {
		return err
	}
	if err := c.announceLogin(ctx, account); err != nil {
		return err
	}
	if made, err := sync.Prepare(account.Remote); err != nil {
		return err
	} else if made {
		c.stderr.line("made a new store at %s; if you expected one there, check the path and that its disk is mounted", account.Remote.URL)
	}
	if err := sync.Probe(ctx, account.Remote); err != nil {
		return err
	}
	if err := (firstSync{cli: c.cli, change: settings.Change{SignIn: account}}).checkAllRunning(ctx, home); err != nil {
		return err
	}
	return home.Login(account)
}

// explainSignIns says what keeps a change of sign-ins from having the effect that one would expect.
func (c *cli) explainSignIns(home *settings.Home) {
	if _, set, _ := settings.EnvironmentAccount(); set {
		c.stderr.line("OHMEM_REMOTE is set, and overrides every saved sign-in")
	}
	if off, _ := home.Off(); off {
		c.stderr.line("sync is off on this machine until `ohmem sync on --all`")
	}
	if accounts, _ := home.Accounts(); len(accounts) > 1 {
		c.stderr.line("there are %d sign-ins; in a new project, choose one with `ohmem config account NAME`", len(accounts))
	}
}

func (c *cli) logoutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logout [--name SIGN_IN] [--yes]",
		Short: "remove a sign-in",
		Long: `Remove a sign-in and its credentials. Vaults that used it stop syncing. The
notes stay, here and in the store.

If one sign-in is left, vaults that have not chosen one start to use it. They
are listed first, and on a terminal you are asked.`,
	}
	name := cmd.Flags().String("name", "", "the `SIGN_IN` to remove, if there are several")
	yes := cmd.Flags().Bool("yes", false, "do not ask first")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		home, err := settings.FindHome()
		if err != nil {
			return err
		}
		if err := (signInChange{c, home, *yes}).announceLogout(cmd.Context(), *name); err != nil {
			return err
		}
		forgotten, err := home.Logout(*name)
		if err != nil {
			return err
		}
		if err := daemon.NotifyAll(cmd.Context(), home); err != nil {
			return err
		}
		c.stdout.line("signed out of %s; the notes stay here and in the store", forgotten)
		c.explainSignIns(home)
		daemon.CompareEnvironments(cmd.Context(), home, c.stderr.warning)
		return nil
	}
	return cmd
}
