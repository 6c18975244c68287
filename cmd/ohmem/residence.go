package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/fs"
)

// A residence is a way for this process to stay with a vault.
type residence struct {
	run              func(context.Context, daemon.Client, daemon.Options) (daemon.Farewell, error)
	command          []string
	started, stopped string
}

var (
	mounting = residence{daemon.Mount, []string{"mount", "--foreground"}, "mounted", "unmounted"}
	watching = residence{daemon.Watch, []string{"sync", "--watch"}, "watching", "stopped watching"}
)

func (r residence) options() (daemon.Options, error) {
	self, err := os.Executable()
	again := func(project string) []string { return append([]string{self, "-C", project}, r.command...) }
	return daemon.Options{Guard: []string{self, guardCommand.name}, Again: again}, err
}

func (c *cli) stay(ctx context.Context, dir string, r residence) error {
	vault, err := c.vaultAt(dir, true)
	if err != nil {
		return err
	}
	o, err := r.options()
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // a reader of the log that goes away is no reason to die
	o.Echo, o.Ready = c.stderr, func(status ops.Status) { c.printStarted(r.started, status) }
	farewell, err := r.run(ctx, vault.Client, o)
	if err == nil {
		c.printFarewell(r.stopped, farewell)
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

var daemonCommand = command{
	name: "daemon", forms: []string{"DIR"}, min: 1, max: 1, hidden: true,
	help: "Serve a mount for `ohmem mount`, which starts this.",
	define: noFlags(func(ctx context.Context, c *cli, args []string) error {
		o, err := mounting.options()
		if err != nil {
			return err
		}
		return daemon.MountForParent(ctx, func() (daemon.Client, error) {
			vault, err := c.vaultAt(args[0], true)
			return vault.Client, err
		}, o)
	}),
}

var guardCommand = command{
	name: "guard", max: unlimited, hidden: true,
	help:   "Tell editors of incoming changes, and clear the mount if its daemon dies. The daemon starts this.",
	define: noFlags(func(context.Context, *cli, []string) error { return fs.Guard() }),
}
