package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/mcp"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/setup"
)

func (c *cli) indexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index [--hook gemini]",
		Short: "print the index of the notes, for an agent's prompt",
		Long: `Print a prompt section with a line for each note, after anything that needs
attention. It stays under 10,000 characters and never waits for the network. In
a project without memory it prints nothing.`,
	}
	hook := cmd.Flags().String("hook", "", "wrap it as the hook of `AGENT` requires; only gemini needs this")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *hook != "" && *hook != string(setup.Gemini) {
			return usagef("--hook takes gemini; other agents read the index as it is")
		}
		index, err := c.index(cmd.Context())
		if err != nil {
			return err
		}
		if *hook != "" {
			index = setup.GeminiHook(index)
		}
		return c.stdout.text(index)
	}
	return cmd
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

func (c *cli) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "serve the memory tool to an agent, on stdio",
		Long: `Serve the memory tool, and any other plugin's, over the Model Context Protocol on
standard input and output. An agent starts this; ` + "`ohmem setup`" + ` tells it how.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			vault, err := c.hostedVault()
			if err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), plugin.NewClient(vault.Client), programVersion(), os.Stdin, os.Stdout)
		},
	}
}
