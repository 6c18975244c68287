package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
	"ohmem/sync/hint"
)

func (c *cli) detachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "detach [--yes]",
		Short: "set this vault aside, and start an empty one",
		Long: `Set this vault aside, and leave the project with an empty one that has sync off.
Use this after a first sync with the wrong user name, store, key or project id.

It unmounts, sends nothing, and moves the notes and their history into
~/.oharness/memory-detached, where they still work with ` + "`ohmem -C`" + `. It then
prints the command that imports them into the new vault.

The new vault keeps your links and settings, except for account and project_id.
If detach is interrupted, other commands exit 6 until you run it again.`,
	}
	yes := cmd.Flags().Bool("yes", false, "do not ask; needed without a terminal")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		vault, err := c.vault()
		if err != nil {
			return err
		}
		work, err := vault.Project.Detachment()
		if err != nil {
			return err
		}
		return detacher{c, vault.Client, work}.run(cmd.Context(), *yes)
	}
	return cmd
}

// A detacher is one run of detach.
type detacher struct {
	*cli
	client daemon.Client
	work   *settings.Detachment
}

func (d detacher) run(ctx context.Context, confirmed bool) error {
	if err := os.Chdir("/"); err != nil { // or this process could be what keeps the mount busy
		return err
	}
	if !d.work.Begun() {
		if d.hasNothing(ctx) {
			d.stdout.line("nothing to set aside: %s is empty, has never synced, and has sync off", d.client.Project.Memory)
			d.stdout.line("whatever was set aside earlier is in %s", d.client.Home.DetachedDir())
			d.printJoin(d.work.Vault)
			return nil
		}
		if err := d.ask(ctx, confirmed); err != nil {
			return err
		}
		if err := d.stop(ctx); err != nil {
			return err
		}
	}
	if err := d.client.WhenFree(ctx, d.work.Vault, d.work.Run); err != nil {
		return err
	}
	return d.report(ctx)
}

// hasNothing reports whether the vault is just as a detach leaves it.
func (d detacher) hasNothing(ctx context.Context) bool {
	if !d.work.Vault.Unbound() {
		return false
	}
	s, noStatus := daemon.Call(ctx, d.client, daemon.Status, daemon.None{})
	log, noLog := daemon.Call(ctx, d.client, daemon.Log, daemon.LogRequest{Limit: 1})
	return noStatus == nil && noLog == nil && len(log)+len(s.OtherFiles)+len(s.Held)+len(s.Strays) == 0
}

func (d detacher) ask(ctx context.Context, confirmed bool) error {
	p := d.client.Project
	question := fmt.Sprintf("Move all of %s and its history into %s, and leave an empty memory directory with sync off?", p.Memory, d.client.Home.DetachedDir())
	if confirmed || canAsk(d.stderr) && d.confirm(ctx, question) {
		return nil
	}
	return declined(ctx, "nothing was detached", "answer yes on a terminal, or run `"+p.Command("detach", "--yes")+"`")
}

// stop ends a mount or watcher without its last push, and records what was saved since.
func (d detacher) stop(ctx context.Context) error {
	again := "init"
	if holder, _ := daemon.Call(ctx, d.client, daemon.Identify, daemon.None{}); holder.Role == daemon.RoleMount {
		again = "mount"
	}
	if _, err := daemon.Unmount(ctx, d.client, daemon.UnmountRequest{NoPush: true}); err == nil {
		d.stdout.line("stopped serving %s; `%s` starts it again", d.client.Project.Memory, d.client.Project.Command(again))
	} else if !errors.Is(err, daemon.ErrNotMounted) {
		return err
	}
	_, err := daemon.Call(ctx, d.client, daemon.Status, daemon.None{})
	return err
}

func (d detacher) report(ctx context.Context) error {
	p := d.client.Project
	aside, err := findVault(d.work.Dir())
	if err != nil {
		return err
	}
	d.stdout.line("set the vault aside as %s, with sync off; nothing was sent", aside.Project.Root)
	if dir, kept := d.work.Originals(); kept {
		d.stderr.warning(hint.With(fmt.Errorf("that folder is on another disk, so the notes were copied there; the original files are in %s", dir),
			"a program that had a note open still saves to the original; close it, keep what it saved, and then delete the originals"))
	}
	if path, _ := p.SecondPath(); path.Exists() { // the placeholder that goes with it would be imported as a note
		_, err := daemon.SetSecondPath(ctx, aside.Client, false)
		d.stderr.warning(err)
	}
	was, err := daemon.Call(ctx, aside.Client, daemon.Status, daemon.None{})
	if err == nil {
		err = d.printUnpublished(ctx, aside.Client, was)
	}
	d.stderr.warning(err)
	return d.printNext(aside.Project.Memory, was.Project)
}

func (d detacher) printNext(notes, formerID string) error {
	next, err := d.client.Project.Vault()
	if err != nil {
		return err
	}
	d.stdout.line("%s is now empty, is not tied to any store, and has sync off", next.Memory)
	if tracked, _ := next.TrackedFiles(); len(tracked) > 0 { // if git cannot say, its own status will
		d.stderr.warning(hint.With(fmt.Errorf("git tracks %s of the old memory, and now shows that as a deletion", count(len(tracked), "file")),
			"import the notes or commit the deletion; whatever git puts back becomes a note of the new vault"))
	}
	if id, _ := next.Get(settings.ProjectID); formerID != "" && formerID != id.Value {
		d.stdout.line("to keep the project id: %s", next.Command("config", string(settings.ProjectID), formerID))
	}
	d.printJoin(next)
	// Before the first sync, a note that has gone back to an earlier text would be taken for an outdated copy, in silence.
	d.stdout.line("to see what the store has: %s", next.Command("sync"))
	d.stdout.line("to bring the notes over, after that: %s", next.Command("import", notes))
	return nil
}

func (d detacher) printJoin(v *settings.Vault) {
	commands, choose := v.JoinCommands()
	for _, command := range commands {
		d.stdout.line("to sync again: %s", command)
	}
	if choose {
		d.stdout.line("NAME is the sign-in's name, as given to `ohmem login --name`")
	}
}

func (d detacher) printUnpublished(ctx context.Context, aside daemon.Client, s ops.Status) (err error) {
	d.stdout.line("it has %s; `%s` shows the history", count(s.Notes, "note"), aside.Project.Command("log"))
	var log []sync.Revision
	if s.Pending > 0 {
		log, err = daemon.Call(ctx, aside, daemon.Log, daemon.LogRequest{})
	}
	list := func(label string, paths []string, whole ...string) {
		h := heading{label: d.stdout.paint(yellow, label), summary: count(len(paths), "note"), whole: aside.Project.Command(whole...)}
		printPaths(d.stdout, h, paths, "")
	}
	var held []string
	for _, h := range s.Held {
		held = append(held, h.Path)
	}
	list("unpublished:", pendingNotes(log, held), "log", "--json")
	if s.Pending > 0 && !s.LastSync.IsZero() {
		d.stderr.hint("`import` does not delete notes or return them to an earlier text, so repeat any such change yourself")
	}
	list("held:", held, "status", "--json")
	list("conflict:", s.Conflicts, "conflicts")
	return err
}

func pendingNotes(log []sync.Revision, held []string) (paths []string) {
	for _, r := range log {
		if r.Head && r.Draft && !slices.Contains(held, r.Path) {
			paths = append(paths, r.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
