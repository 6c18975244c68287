package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/linked"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
)

// A linker changes and lists the links of the working directory's project.
type linker struct{ *cli }

func (c *cli) linkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: `link NAME DIR [--read-only]
link global [--read-only]
link`,
		Short: "show another vault's notes to this project's agents",
		Long: `Show the notes of the vault at DIR to this project's agents, under NAME. With no
arguments, list the links.

The notes appear in the index, in search and on the page, and the memory tool
can reach them. They stay in their own vault, which syncs with its own sign-in.
Your global notes are linked automatically. Links apply to this machine only.
NAME is up to 32 letters, digits, dashes and underscores.`,
		Example: `ohmem link handbook ~/notes/handbook --read-only
ohmem link global --read-only`,
		Args:              takes(0, 2),
		ValidArgsFunction: completeNameThenDirectory,
	}
	readOnly := cmd.Flags().Bool("read-only", false, "do not let the memory tool change that vault")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > 0:
			return linker{c}.link(cmd.Context(), args[0], append(args, "")[1], *readOnly)
		case *readOnly:
			return usagef("--read-only needs the NAME of a link")
		}
		return linker{c}.list(cmd.Context())
	}
	return cmd
}

func (c *cli) unlinkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unlink NAME",
		Short: "stop showing a linked vault to this project's agents",
		Long: `Remove a link. The other vault does not change.

` + "`unlink global`" + ` keeps your global notes out of this project until you run
` + "`link global`" + `.`,
		Args:              takes(1, 1),
		ValidArgsFunction: upTo(1, linker{c}.completeNames),
		RunE: func(_ *cobra.Command, args []string) error {
			v, err := c.settings()
			if err == nil {
				err = v.Unlink(args[0])
			}
			if err == nil {
				c.stdout.line("unlinked %s; its notes stay where they are", args[0])
			}
			return err
		},
	}
}

func (l linker) link(ctx context.Context, name, dir string, readOnly bool) error {
	v, err := l.settings()
	if err != nil {
		return err
	}
	before, _ := v.Links() // Link reports a broken list
	link, err := v.Link(name, dir, readOnly)
	if err != nil {
		return err
	}
	l.stdout.line("linked %s", describeLink(link))
	for _, was := range before {
		if was.Name == link.Name && describeLink(was) != describeLink(link) {
			l.stdout.line("this replaces %s", describeLink(was))
		}
	}
	home, err := settings.FindHome()
	if err != nil {
		return err
	}
	switch a := linked.Ask(ctx, home, []settings.Link{link}, statusOfLink)[0]; {
	case a.Err != nil:
		l.stderr.warning(errors.New(a.Warning()))
	case a.Value.Remote != "" && !a.Value.ReadOnly && !readOnly:
		l.stderr.line("what this project's agents write there goes to %s; --read-only prevents that", describeRemote(a.Value.Place))
	}
	return nil
}

func (l linker) list(ctx context.Context) error {
	vault, err := l.vault()
	if err != nil {
		return err
	}
	if _, err := vault.Project.Existing(); err != nil {
		return err
	}
	links, err := vault.Project.Links()
	if err == nil && len(links) == 0 {
		l.stderr.line("this project has no links")
	}
	for _, a := range linked.Ask(ctx, vault.Home, links, statusOfLink) {
		if a.Err != nil {
			l.stdout.line("%s", describeLink(a.Link))
			l.stderr.warning(errors.New(a.Warning()))
		} else {
			l.stdout.line("%s: %s, remote %s", describeLink(a.Link), count(a.Value.Notes, "note"), describeRemote(a.Value.Place))
		}
	}
	return err
}

func statusOfLink(ctx context.Context, _ settings.Link, c daemon.Client) (ops.Status, error) {
	return daemon.Call(ctx, c, daemon.Status, daemon.None{})
}

func describeLink(l settings.Link) string {
	if l.ReadOnly {
		return fmt.Sprintf("%s (%s, read-only)", l.Name, l.Dir)
	}
	return fmt.Sprintf("%s (%s)", l.Name, l.Dir)
}

func (l linker) completeNames(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	_ = l.enterDirectory(cmd, nil) // with a wrong -C, complete from here
	if vault, err := l.vault(); err == nil {
		links, _ := vault.Project.Links()
		for _, link := range links {
			names = append(names, string(link.Name))
		}
	}
	return names, offerWords
}
