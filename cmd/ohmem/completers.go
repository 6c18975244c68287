package main

import (
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ohmem/cmd/internal/daemon"
	"ohmem/sync"
)

// A completer offers nothing when it meets an error: there is nowhere to show one.

const (
	offerWords = cobra.ShellCompDirectiveNoFileComp
	offerNotes = offerWords | cobra.ShellCompDirectiveKeepOrder // the second bit only tells notes from words
)

var (
	completeFiles       = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterFileExt)
	completeDirectories = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

// upTo completes only the first n arguments.
func upTo(n int, complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= n {
			return nil, offerWords
		}
		return complete(cmd, args, typed)
	}
}

func completeNameThenDirectory(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return nil, offerWords
	}
	return completeDirectories(cmd, args, typed)
}

// completeFlagValues gives each flag the completer for the placeholder in its help.
func (c *cli) completeFlagValues(root *cobra.Command) {
	completers := map[string]cobra.CompletionFunc{"NOTE": c.completeNotes, "FILE": completeFiles, "DIR": completeDirectories}
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			placeholder, help := pflag.UnquoteUsage(f)
			f.Usage = help                                                      // cobra would show the backquotes
			_ = cmd.RegisterFlagCompletionFunc(f.Name, completers[placeholder]) // fails only for an unknown or repeated flag
		})
	}
}

func completeCommands(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	for _, other := range cmd.Root().Commands() {
		if !other.Hidden {
			names = append(names, cobra.CompletionWithDesc(other.Name(), other.Short))
		}
	}
	return names, offerWords
}

func (c *cli) completeNotes(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return noteCandidates(c.listNotes(cmd))
}

// completeHistory adds the notes that were deleted lately.
func (c *cli) completeHistory(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	names := c.listNotes(cmd)
	log, _ := call(cmd.Context(), c, daemon.Log, daemon.LogRequest{Limit: 500})
	for _, r := range log {
		if r.Deleted && !slices.Contains(names, r.Path) {
			names = append(names, r.Path)
		}
	}
	return noteCandidates(names)
}

// listNotes reads the directory, which waits for no lock.
func (c *cli) listNotes(cmd *cobra.Command) (names []string) {
	_ = c.enterDirectory(cmd, nil) // with a wrong -C, complete from here
	vault, err := c.vault()
	if err != nil {
		return nil
	}
	_ = fs.WalkDir(os.DirFS(vault.Project.Memory), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && sync.IsNote(path) {
			names = append(names, path)
		}
		return nil
	})
	return names
}

// completeUnresolved offers the notes that are in conflict or have dropped lines.
func (c *cli) completeUnresolved(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	_ = c.enterDirectory(cmd, nil)
	status, _ := call(cmd.Context(), c, daemon.Status, daemon.None{})
	names := status.Conflicts
	for _, d := range status.Dropped {
		names = append(names, d.Path)
	}
	slices.Sort(names)
	return noteCandidates(slices.Compact(names))
}

func (c *cli) completeConflicts(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	_ = c.enterDirectory(cmd, nil)
	status, _ := call(cmd.Context(), c, daemon.Status, daemon.None{})
	return noteCandidates(status.Conflicts)
}

// noteCandidates quotes the names, which cobra would otherwise trim, and cut at a tab or a newline.
func noteCandidates(names []string) (quoted []string, _ cobra.ShellCompDirective) {
	for _, name := range names {
		quoted = append(quoted, strconv.Quote(name))
	}
	return quoted, offerNotes
}

func (c *cli) completeKeys(cmd *cobra.Command, _ []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
	_ = c.enterDirectory(cmd, nil)
	vault, err := c.vault()
	if err != nil {
		return nil, offerWords
	}
	v, err := vault.Project.Existing()
	if err != nil {
		return nil, offerWords
	}
	list, _ := v.List()
	notify, _ := v.NotifySetting()
	list = append(list, notify)
	for _, s := range list {
		keys = append(keys, cobra.CompletionWithDesc(string(s.Key), s.Help))
	}
	return keys, offerWords
}
