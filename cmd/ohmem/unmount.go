package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
)

func (c *cli) unmountCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unmount [DIR | --all] [--no-push] [--lazy]",
		Short: "stop the mount or watcher, and leave the plain files",
		Long: `Stop the mount or watcher, push for at most 10 seconds, and say what is still
unpublished.

After that, nothing uses the network until you run a command that needs it.
There is no push if sync is off, paused or read-only, or if sync.auto_push is
false. A failed push still exits 0, because the notes are safe in the plain
files.

If programs are using the mount, it names them, changes nothing and exits 1.
With --lazy their saves are recorded but not synced, and you cannot mount again
until they have left. With --all, a vault that cannot be unmounted does not stop
the others, but the command fails.`,
		Args:              takes(0, 1),
		ValidArgsFunction: upTo(1, completeDirectories),
	}
	var r daemon.UnmountRequest
	cmd.Flags().BoolVar(&r.NoPush, "no-push", false, "skip the last push")
	cmd.Flags().BoolVar(&r.Lazy, "lazy", false, "unmount even if programs are using the mount")
	all := cmd.Flags().Bool("all", false, "every vault on this machine")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *all && len(args) > 0:
			return usagef("--all takes no directory")
		case *all:
			return unmountAll(cmd.Context(), c, r)
		}
		return c.unmount(cmd.Context(), c.dirArgument(args), r)
	}
	return cmd
}

func (c *cli) unmount(ctx context.Context, dir string, r daemon.UnmountRequest) error {
	vault, err := c.vaultAt(dir, false)
	if err != nil {
		return err
	}
	if err := os.Chdir("/"); err != nil { // or this process could be what keeps the mount busy
		return err
	}
	report, err := daemon.Unmount(ctx, vault.Client, r)
	if errors.Is(err, daemon.ErrNotMounted) || errors.Is(err, settings.ErrNoVault) {
		c.stderr.line("%s is not mounted", vault.Project.Memory)
		return nil
	}
	if err == nil {
		c.printStopped(stoppedVerb(report), report)
		c.markShown(ctx, vault.Client, report.Status.Held)
	}
	return err
}

func stoppedVerb(r daemon.StopReport) string {
	if r.Watcher {
		return watching.stopped
	}
	return "unmounted"
}

func (c *cli) printStopped(verb string, r daemon.StopReport) {
	printChanges(c.stdout, "pushed", r.Pushed, false)
	c.stdout.line("%s %s", verb, r.Status.Dir)
	if pending := count(r.Status.Pending, "note"); r.Status.Pending > 0 {
		c.stdout.line("%s pending: safe here, and not yet in the store", pending)
		cause, hint := r.Status.Cause, r.Status.Hint
		if r.PushError != nil {
			cause, hint = r.PushError.Message, r.PushError.Next
		}
		if cause != "" {
			c.stderr.line("not pushed: %s", cause)
		}
		c.stderr.hint(hint)
		if !r.Status.ReadOnly && (hint == "" || r.PushError != nil) {
			c.stderr.hint("the next `ohmem sync` or `ohmem mount` sends what is pending")
		}
	}
	if r.RecordError != nil {
		c.stderr.line("the last saves are in the plain files, but may not be recorded or pushed: %s", r.RecordError.Message)
		c.stderr.hint(r.RecordError.Next)
	}
	printTrouble(c.stderr, r.Status.Status)
	printDropped(c.stderr, r.Status.Status, false)
	if r.Lingering {
		c.stderr.line("programs are still using the mount, or a container has a copy of it; their saves are recorded but not synced")
		c.stderr.hint("the next `ohmem mount` makes a container's copy read-only, until the container is started again")
	}
}
