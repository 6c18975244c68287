package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/pflag"

	"ohmem/cmd/internal/shell"
)

//go:embed completions
var scripts embed.FS

var completionCommand = command{
	name: "completion", forms: []string{"bash | zsh | fish"}, min: 1, max: 1, completes: completeWords("bash", "zsh", "fish"),
	summary: "print a shell's completion script",
	help:    "Print a script that completes commands, flags and the names of notes.",
	examples: []string{
		"source <(ohmem completion bash)",
		`ohmem completion zsh > "${fpath[1]}/_ohmem"`,
		"ohmem completion fish > ~/.config/fish/completions/ohmem.fish",
	},
	define: noFlags(func(_ context.Context, c *cli, args []string) error {
		script, err := scripts.ReadFile("completions/ohmem." + args[0])
		if err != nil {
			return usagef("there is no script for %q: choose bash, zsh or fish", args[0])
		}
		_, err = c.stdout.Write(script)
		return err
	}),
}

var completeCommand = command{
	name: "complete", forms: []string{"-- WORD..."}, min: 1, max: unlimited, hidden: true,
	help: `Complete the last of the words after "ohmem", quoted as typed, for the completion
scripts. The first line is the kind of offer. Each other is a candidate, with
a tab and a description if it has one.`,
	define: noFlags(func(ctx context.Context, c *cli, args []string) error {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		for i := range args {
			args[i] = shell.Unquote(args[i])
		}
		typed := args[len(args)-1]
		o := c.complete(ctx, args[:len(args)-1], typed)
		fmt.Fprintln(c.stdout, o.kind)
		for _, w := range o.candidates {
			if strings.HasPrefix(w.text, typed) && !strings.ContainsFunc(w.text, unicode.IsControl) {
				fmt.Fprintln(c.stdout, strings.TrimSuffix(w.text+"\t"+w.about, "\t"))
			}
		}
		return nil
	}),
}

// An offer is what may stand at one place of a command line. The shell finds files by itself.
type offer struct {
	kind       offerKind
	candidates []candidate
}

type offerKind string

const (
	offerWords       offerKind = "words"
	offerNotes       offerKind = "notes"
	offerFiles       offerKind = "files"
	offerDirectories offerKind = "directories"
)

type candidate struct{ text, about string }

type completer func(context.Context, *cli) offer

func offering(kind offerKind, texts []string) offer {
	o := offer{kind: kind}
	for _, text := range texts {
		o.candidates = append(o.candidates, candidate{text: text})
	}
	return o
}

// complete reads the words before the one being typed much as run would.
func (c *cli) complete(ctx context.Context, before []string, typed string) offer {
	var common commonFlags
	flags := common.flagSet()
	flags.SetInterspersed(false)
	cmd := command{max: 1, completes: completeCommands}
	err := flags.Parse(before)
	if rest := flags.Args(); err == nil && len(rest) > 0 {
		if cmd, err = find(rest[0]); err != nil {
			return offer{kind: offerWords}
		}
		flags = common.flagSet()
		cmd.define(flags)
		err = flags.Parse(rest[1:])
	}
	_ = os.Chdir(common.dir) // without -C, or with a wrong one, complete from here
	var unfinished *pflag.ValueRequiredError
	switch {
	case errors.As(err, &unfinished):
		return completeValue(ctx, c, unfinished.GetFlag())
	case strings.HasPrefix(typed, "-"):
		return completeFlags(flags)
	case cmd.completes == nil, flags.NArg() >= cmd.max, flags.NArg() > 0 && cmd.firstOnly:
		return offer{kind: offerWords}
	}
	return cmd.completes(ctx, c)
}

func completeValue(ctx context.Context, c *cli, f *pflag.Flag) offer {
	placeholder, _ := pflag.UnquoteUsage(f)
	completers := map[string]completer{"NOTE": completeNotes, "FILE": completeFiles, "DIR": completeDirectories}
	if complete, ok := completers[placeholder]; ok {
		return complete(ctx, c)
	}
	return offer{kind: offerWords}
}

func completeFlags(flags *pflag.FlagSet) offer {
	o := offer{kind: offerWords}
	flags.VisitAll(func(f *pflag.Flag) { o.candidates = append(o.candidates, candidate{"--" + f.Name, flagHelp(f)}) })
	return o
}
