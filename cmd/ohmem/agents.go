package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/mcp"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/setup"
)

func (c *cli) indexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index [--hook gemini]",
		Short: "print the index of the notes, for an agent's prompt",
		Long: `Print a section for an agent's prompt: whatever needs attention, then a line for
each note.

It stays under 10,000 characters and never waits for the network. It prints
nothing if the project has no memory directory or the memory plugin is disabled.`,
	}
	agent := cmd.Flags().String("hook", "", "wrap it in the hook format of `AGENT`; only gemini needs this")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *agent != "" && hook.Agent(*agent) != hook.Gemini {
			return usagef("--hook takes gemini; other agents read the index as it is")
		}
		vault, err := c.vault()
		if err != nil {
			return err
		}
		index, err := vault.linked(func(c daemon.Client) http.RoundTripper { return c.OrPlainFiles(c) }).Index(cmd.Context())
		if err != nil && !errors.Is(err, settings.ErrNoVault) {
			return err
		}
		if *agent != "" {
			index = hook.Gemini.Answer("", index)
		}
		return c.stdout.text(index)
	}
	return cmd
}

func (c *cli) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp [--user]",
		Short: "serve the memory tool to an agent, on stdio",
		Long: `Serve the memory tool over the Model Context Protocol on stdio. Agents run this
after ` + "`ohmem setup`" + `.

It also serves the tools of other plugins. You can mount and unmount the notes
while it runs.`,
	}
	user := cmd.Flags().Bool("user", false, "offer no tool if the project has no memory directory")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *user && c.lacksMemory() {
			return mcp.ServeNothing(cmd.Context(), programVersion(), os.Stdin, os.Stdout)
		}
		vault, err := c.hostedVault()
		if err != nil {
			return err
		}
		vault.Create = !*user
		return serveTools(cmd.Context(), vault.linked(forAgent("")))
	}
	return cmd
}

// lacksMemory is false for a project that cannot be found, whose error is then reported.
func (c *cli) lacksMemory() bool {
	vault, err := findVault(c.here)
	return err == nil && vault.Project.CheckPresent() != nil
}

// forAgent returns the way to a vault for a hook or a tool server. session may be empty.
func forAgent(session string) func(daemon.Client) http.RoundTripper {
	return func(c daemon.Client) http.RoundTripper {
		host := c.OrPlainFiles(c.ForAgent(session))
		if c.Create {
			return host
		}
		return whilePresent{c.Project, host}
	}
}

// whilePresent is the way to the vault for what runs in every project unasked. It must not bring back a
// memory that the user has removed, as a command would.
type whilePresent struct {
	project *settings.Project
	vault   http.RoundTripper
}

func (w whilePresent) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := w.project.CheckPresent(); err != nil {
		return nil, err
	}
	return w.vault.RoundTrip(r)
}

// projectAnswers reports whether a hook that is wired for every project should leave an event to the
// project's own. The other agents run only one of two equal hooks.
func projectAnswers(p *settings.Project, agent hook.Agent, event hook.EventName) bool {
	self, _ := os.Executable() // without it, a hook is known by the name ohmem alone
	return agent == hook.Codex && setup.CodexProjectAnswers(p, self, event)
}

// serveTools makes a first request unasked, so that the vault knows an agent that never uses a tool.
func serveTools(ctx context.Context, host mcp.Host) error {
	ctx, cancel := context.WithCancel(ctx)
	var introduction sync.WaitGroup
	defer introduction.Wait()
	defer cancel()
	introduction.Go(func() { _, _ = host.Tools(ctx) }) // the agent's own requests report what is wrong
	return mcp.Serve(ctx, host, programVersion(), os.Stdin, os.Stdout)
}
