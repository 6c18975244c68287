package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/mcp"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
)

func (c *cli) indexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index [--hook gemini]",
		Short: "print the index of the notes, for an agent's prompt",
		Long: `Print a prompt section with a line for each note, after anything that needs
attention. It stays under 10,000 characters and never waits for the network. In
a project without memory it prints nothing.`,
	}
	agent := cmd.Flags().String("hook", "", "wrap it as the hook of `AGENT` requires; only gemini needs this")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *agent != "" && hook.Agent(*agent) != hook.Gemini {
			return usagef("--hook takes gemini; other agents read the index as it is")
		}
		vault, err := c.vault()
		if err != nil {
			return err
		}
		index, err := readIndex(cmd.Context(), vault.OrPlainFiles(vault.Client))
		if err != nil {
			return err
		}
		if *agent != "" {
			index = hook.Gemini.Answer("", index)
		}
		return c.stdout.text(index)
	}
	return cmd
}

func readIndex(ctx context.Context, vault http.RoundTripper) (string, error) {
	index, err := plugin.NewClient(vault).Prompt(ctx)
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
			return serveTools(cmd.Context(), plugin.NewClient(vault.OrPlainFiles(vault.ForAgent(""))))
		},
	}
}

// serveTools makes a first request unasked, so that the vault knows an agent that never uses a tool.
func serveTools(ctx context.Context, host *plugin.Client) error {
	ctx, cancel := context.WithCancel(ctx)
	var introduction sync.WaitGroup
	defer introduction.Wait()
	defer cancel()
	introduction.Go(func() { _, _ = host.Tools(ctx) }) // the agent's own requests report what is wrong
	return mcp.Serve(ctx, host, programVersion(), os.Stdin, os.Stdout)
}
