package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

func (c *cli) syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: `sync [--dry-run] [--pull | --push] [--resume]
sync [--confirm-deletes [ID]] [--allow NOTE]
sync --all [--dry-run] [--pull | --push]
sync --watch
sync on | off [--all]`,
		Short: "sync now, keep syncing without a mount, or switch sync on or off",
		Long: `Pull what other machines saved, and push what was saved here. The exit status is
6 if a note is held back, or else 3 if one is in conflict. The other notes sync
either way. ` + "`sync off`" + ` stops all sync until ` + "`sync on`" + `, even after a restart or a
login.

A mount syncs by itself. A note that is held only because it is open does not
change the exit status, and neither do dropped lines.

--allow prints what it allowed. If a new problem has been found in the note
since you were last shown its problems, it exits 6 without syncing.

When another machine deletes many notes, status reports that with an ID. Give
that ID to --confirm-deletes to accept the deletions and end the report. This
does not publish deletions that are held here.

--all works from any directory. It skips vaults that are off or signed out, and
those that have never synced and have no account setting. It exits with the
status of the first vault that failed.

` + "`sync off`" + ` also cancels running requests, but what the store has already
accepted stays there. With --all it sets a separate switch for the machine. A
vault syncs only when both switches are on.`,
		Example: `ohmem sync --dry-run
ohmem sync --allow keys/example.md
ohmem sync off --all`,
		Args: cobra.MatchAll(
			takes(0, 1), exclusive("watch", "pull", "push"), exclusive("watch", "resume"),
			exclusive("watch", "dry-run", "confirm-deletes"), exclusive("watch", "dry-run", "allow"),
			exclusive("all", "watch"), exclusive("all", "resume"), exclusive("all", "allow"), exclusive("all", "confirm-deletes"),
		),
		ValidArgs: []string{"on", "off"},
	}
	f := cmd.Flags()
	var r ops.SyncRequest
	watch := f.Bool("watch", false, "keep syncing until stopped, without a mount")
	f.BoolVar(&r.DryRun, "dry-run", false, "only list what would be pulled and pushed")
	f.BoolVar(&r.PullOnly, "pull", false, "only pull")
	f.BoolVar(&r.PushOnly, "push", false, "only push")
	f.BoolVar(&r.Resume, "resume", false, "continue after a pause, and upload what the store has lost")
	f.BoolVar(&r.ConfirmDeletes, "confirm-deletes", false, "publish a held wipe (many deletions); with ID, accept another machine's")
	f.StringArrayVar(&r.Allow, "allow", nil, "publish a `NOTE` that was held because of its text; repeatable")
	all := f.Bool("all", false, "every vault on this machine")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 && *all:
			return syncAllVaults(cmd.Context(), c, r)
		case len(args) == 0 && *watch:
			return c.runInForeground(cmd.Context(), c.here, watching)
		case len(args) == 0:
			return c.sync(cmd.Context(), r)
		case r.ConfirmDeletes && !*watch && args[0] != "on" && args[0] != "off":
			wipe, err := wipeArgument(args[0], "--confirm-deletes")
			if err != nil {
				return err
			}
			r.ConfirmDeletes, r.AcceptWipe = false, wipe
			return c.sync(cmd.Context(), r)
		case args[0] != "on" && args[0] != "off":
			return usagef("unexpected argument %q: sync takes on, off or nothing", args[0])
		case *watch, r.DryRun, r.PullOnly, r.PushOnly, r.Resume, r.ConfirmDeletes, r.Allow != nil:
			return usagef("`sync %s` takes no flag but --all", args[0])
		}
		return c.switchSync(cmd.Context(), args[0] == "on", *all)
	}
	return cmd
}

func (c *cli) sync(ctx context.Context, r ops.SyncRequest) error {
	vault, err := c.startVault()
	if err != nil {
		return err
	}
	r.Allow, err = vault.notes(r.Allow)
	if err != nil {
		return err
	}
	if err := (firstSync{cli: c, dryRun: r.DryRun}).check(ctx, vault.Project); err != nil {
		return err
	}
	bar := newProgress(c.stderr)
	synced, err := daemon.Call(daemon.WithProgress(ctx, bar.show), vault.Client, daemon.Sync, r)
	bar.clear()
	if err != nil {
		return err
	}
	printSynced(c.stdout, synced, r.DryRun)
	printTrouble(c.stderr, synced.Status.Status)
	printDropped(c.stderr, synced.Status.Status, false)
	c.markShown(ctx, vault.Client, synced.Status.Held)
	if code := syncExit(synced.Status); code != exitDone {
		return code
	}
	return nil
}

func syncExit(s ops.Status) exitCode {
	switch {
	case len(ops.AwaitingDecision(s.Held)) > 0:
		return exitDecision
	case len(s.Conflicts) > 0:
		return exitConflicts
	}
	return exitDone
}

func printSynced(o output, s ops.Synced, dryRun bool) {
	verb := func(done, would string) string {
		if dryRun {
			return "would " + would
		}
		return done
	}
	for _, held := range s.Allowed {
		o.line("allowed %s: %s", held.Path, held.Detail)
	}
	if s.Created {
		o.line("%s project %s in %s", verb("created", "create"), s.Status.Project, s.Status.Remote)
	}
	if s.Joined {
		o.line("%s project %s in %s", verb("joined", "join"), s.Status.Project, s.Status.Remote)
	}
	printChanges(o, verb("republished", "republish"), s.Republished, true)
	printChanges(o, verb("pulled", "pull"), s.Pulled, dryRun)
	printChanges(o, verb("pushed", "push"), s.Pushed, dryRun)
	changed := len(s.Pulled)+len(s.Pushed)+len(s.Republished) > 0
	switch {
	case s.Status.Pending > 0 && !dryRun:
		o.line("%s still pending", count(s.Status.Pending, "note"))
	case !changed && len(s.Status.Held) > 0:
		o.line("nothing else to sync")
	case !changed:
		o.line("up to date")
	}
}

// printChanges counts a long list, and goes on to print it only if all of it is called for.
func printChanges(o output, verb string, changes []sync.Change, all bool) {
	if isLong(changes) {
		o.line("%s %s%s", verb, count(len(changes), "note"), deletions(changes))
		if !all {
			return
		}
	}
	for _, change := range changes {
		if change.Deleted {
			o.line("%s %s (deleted)", verb, change.Path)
		} else {
			o.line("%s %s", verb, change.Path)
		}
	}
}

func deletions(changes []sync.Change) string {
	deleted := slices.DeleteFunc(slices.Clone(changes), func(c sync.Change) bool { return !c.Deleted })
	if len(deleted) == 0 {
		return ""
	}
	return " (" + count(len(deleted), "deletion") + ")"
}
