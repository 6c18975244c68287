package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/pflag"

	"ohmem/cmd/internal/mcp"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/setup"
)

var indexCommand = command{
	name: "index", forms: []string{"[--hook gemini]"},
	summary: "print the index of the notes, for an agent's prompt",
	help: `Print a prompt section with a line for each note, after anything that needs
attention. It stays under 10,000 characters and never waits for the network. In
a project without memory it prints nothing.`,
	define: func(f *pflag.FlagSet) action {
		hook := f.String("hook", "", "wrap it as the hook of `AGENT` requires; only gemini needs this")
		return func(ctx context.Context, c *cli, _ []string) error {
			if *hook != "" && *hook != string(setup.Gemini) {
				return usagef("--hook takes gemini; other agents read the index as it is")
			}
			index, err := c.index(ctx)
			if err != nil {
				return err
			}
			if *hook != "" {
				index = setup.GeminiHook(index)
			}
			return c.stdout.text(index)
		}
	},
}

func (c *cli) index(ctx context.Context) (string, error) {
	vault, err := c.vault()
	if err != nil {
		return "", err
	}
	index, err := plugin.NewClient(vault.Client).Prompt(ctx)
	if errors.Is(err, settings.ErrNoVault) {
		return "", nil
	}
	return index, err
}

var mcpCommand = command{
	name: "mcp", summary: "serve the memory tool to an agent, on stdio",
	help: `Serve the memory tool, and any other plugin's, over the Model Context Protocol on
standard input and output. An agent starts this; ` + "`ohmem setup`" + ` tells it how.`,
	define: noFlags(func(ctx context.Context, c *cli, _ []string) error {
		vault, err := c.hostedVault()
		if err != nil {
			return err
		}
		return mcp.Serve(ctx, plugin.NewClient(vault.Client), programVersion(), os.Stdin, os.Stdout)
	}),
}
