package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/shell"
)

// Cobra works out what to offer, but the scripts are ours. Its script for bash needs the
// bash-completion package, and all three run any command substitution in the line being typed.
//
//go:embed completions
var scripts embed.FS

func (c *cli) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash | zsh | fish",
		Short: "print a shell's completion script",
		Long:  "Print a script that completes commands, flags, settings and note names.",
		Example: `source <(ohmem completion bash)
ohmem completion zsh > "${fpath[1]}/_ohmem"
ohmem completion fish > ~/.config/fish/completions/ohmem.fish`,
		Args:      takes(1, 1),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(_ *cobra.Command, args []string) error {
			script, err := scripts.ReadFile("completions/ohmem." + args[0])
			if err != nil {
				return usagef("there is no script for %q: choose bash, zsh or fish", args[0])
			}
			_, err = c.stdout.Write(script)
			return err
		},
	}
}

// completeCommand is called by scripts that earlier versions installed too, so its output must not change.
func (c *cli) completeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "complete -- WORD...",
		Hidden: true,
		Long: `Complete the last of the words after "ohmem", quoted as typed, for the completion
scripts. The first line is the kind of offer. Each other is a candidate, with
a tab and a description if it has one.`,
		Args: takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, words []string) error {
			for i := range words {
				words[i] = shell.Unquote(words[i])
			}
			candidates, kind, err := c.complete(cmd.Context(), words)
			fmt.Fprintln(c.stdout, kind)
			for _, candidate := range candidates {
				fmt.Fprintln(c.stdout, candidate)
			}
			return err
		},
	}
}

// An offerKind tells a script how to treat the candidates. The shell finds files by itself.
type offerKind string

// offerKinds is keyed by the last line of cobra's answer. Any other line means plain words.
var offerKinds = map[string]offerKind{
	fmt.Sprint(":", offerNotes):                            "notes",
	fmt.Sprint(":", cobra.ShellCompDirectiveFilterFileExt): "files",
	fmt.Sprint(":", cobra.ShellCompDirectiveFilterDirs):    "directories",
}

// complete asks cobra for the candidates for the last of the words.
func (c *cli) complete(ctx context.Context, words []string) (candidates []string, kind offerKind, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var answer strings.Builder
	root := c.rootCommand()
	c.completeFlagValues(root)
	root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, words...))
	root.SetOut(&answer)
	root.SetErr(io.Discard)
	err = root.ExecuteContext(ctx)
	rows := lines(strings.TrimSpace(answer.String()))
	kind = cmp.Or(offerKinds[rows[len(rows)-1]], "words")
	for _, row := range rows[:len(rows)-1] {
		text, about, _ := strings.Cut(row, "\t")
		if name, err := strconv.Unquote(text); err == nil {
			text = name
		}
		if strings.HasPrefix(text, words[len(words)-1]) && !strings.ContainsFunc(text, unicode.IsControl) {
			candidates = append(candidates, strings.TrimSuffix(text+"\t"+about, "\t"))
		}
	}
	return candidates, kind, err
}
