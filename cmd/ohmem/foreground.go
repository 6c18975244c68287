package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/fs"
)

// A foregroundMode is a way for this process to hold a vault until it is stopped.
type foregroundMode struct {
	run              daemon.Runner
	command          []string
	started, stopped string
	allowOther       *bool
	background       bool
}

func mounting(allowOther *bool) foregroundMode {
	return foregroundMode{daemon.Mount, []string{"mount", "--foreground"}, "mounted", "unmounted", allowOther, false}
}

var (
	watching             = foregroundMode{daemon.Watch, []string{"sync", "--watch"}, "watching", "stopped watching", nil, false}
	watchingInBackground = foregroundMode{daemon.Watch, []string{"daemon", ".", daemonWatchesAgain}, "watching", "stopped watching", nil, true}
)

func (r foregroundMode) options() (daemon.Options, error) {
	self, err := os.Executable()
	restart := func(project string) []string { return append([]string{self, "-C", project}, r.command...) }
	return daemon.Options{
		Guard: []string{self, "guard"}, Relay: []string{self, "relay"}, AllowOther: r.allowOther, RestartCommand: restart,
		Background: r.background,
	}, err
}

func (c *cli) runInForeground(ctx context.Context, dir string, r foregroundMode) error {
	vault, err := c.vaultAt(dir, true)
	if err != nil {
		return err
	}
	if err := (firstSync{cli: c}).check(ctx, vault.Project); err != nil {
		return err
	}
	o, err := r.options()
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // a reader of the log that goes away is no reason to die
	o.Echo, o.Ready = c.stderr, func(status ops.Status) { c.printStarted(r.started, status) }
	report, err := r.run(ctx, vault.Client, o)
	if err == nil {
		c.printStopped(r.stopped, report)
	}
	return err
}

func (c *cli) printStarted(verb string, s ops.Status) {
	c.stdout.line("%s %s", verb, s.Dir)
	if s.Cause != "" {
		c.stderr.line("saves are recorded here, but not synced: %s", s.Cause)
		c.stderr.hint(s.Hint)
	}
}

// The daemon's second argument is one of these, or says whether a mount lets other users in.
const (
	daemonWatches      = "watch"
	daemonWatchesAgain = "watch-again" // after a restart, when no parent waits to hear that it is ready
)

func daemonMode(args []string) foregroundMode {
	switch {
	case len(args) == 0:
		return mounting(nil)
	case args[0] == daemonWatches, args[0] == daemonWatchesAgain:
		return watchingInBackground
	}
	return mounting(new(args[0] == "true"))
}

func (c *cli) daemonCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "daemon DIR [ALLOW_OTHER | watch | watch-again]",
		Hidden: true,
		Long:   "Serve a mount or a watcher for `ohmem mount` or `ohmem init`, which start this.",
		Args:   takes(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			mode := daemonMode(args[1:])
			if slices.Contains(args[1:], daemonWatchesAgain) {
				return c.runInForeground(cmd.Context(), args[0], mode)
			}
			o, err := mode.options()
			if err != nil {
				return err
			}
			return daemon.RunForParent(cmd.Context(), mode.run, func() (daemon.Client, error) {
				vault, err := c.vaultAt(args[0], true)
				return vault.Client, err
			}, o)
		},
	}
}

func guardCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "guard",
		Hidden: true,
		Long:   "Tell editors of incoming changes, and clear the mount if its daemon dies. The daemon starts this.",
		Args:   cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return fs.Guard()
		},
	}
}

func relayCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "relay",
		Hidden: true,
		Long:   "Serve a vault's second mount, by passing each call on to the first. The daemon starts this.",
		Args:   cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return fs.Relay()
		},
	}
}
