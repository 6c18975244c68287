package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/abandon"
	"ohmem/cmd/internal/builtin/memory"
	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
)

const (
	// hookWait is how long the vault may keep an agent's turn waiting.
	hookWait = 10 * time.Second
	// longestPrompt is how many bytes of a prompt are matched against the notes.
	longestPrompt = 8 << 10
)

// errHookUsage is no usageError, because the status of one makes an agent throw the user's prompt away.
var errHookUsage = errors.New("hook takes one argument: claude-code, codex, gemini or opencode")

func (c *cli) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook claude-code | codex | gemini | opencode [--user]",
		Short: "tell an agent's session what it does not know yet",
		Long: `Answer an agent's hook event from stdin with the index, or with what has
changed. Agents run this after ` + "`ohmem setup`" + `.

A new session gets the index. After that it gets only what others have changed,
and the notes that match the prompt. Errors go to stderr and the exit status
stays 0, so the agent's turn goes on. A wrong command line exits 1, because
agents discard the prompt when a hook exits 2.`,
		ValidArgs: []string{string(hook.ClaudeCode), string(hook.Codex), string(hook.Gemini), string(hook.OpenCode)},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || !hook.Agent(args[0]).Known() {
				return errHookUsage
			}
			return nil
		},
		PersistentPreRun: func(*cobra.Command, []string) {}, // hookText enters the directory, which may fail
		Run:              func(cmd *cobra.Command, args []string) { c.answerHook(cmd, hook.Agent(args[0])) },
	}
	cmd.Flags().Bool("user", false, "print nothing if Codex also runs the project's own hook")
	cmd.SetFlagErrorFunc(func(*cobra.Command, error) error { return errHookUsage })
	return cmd
}

func (c *cli) answerHook(cmd *cobra.Command, agent hook.Agent) {
	event, err := hook.ReadEvent(os.Stdin)
	if err != nil {
		c.warn(fmt.Errorf("cannot read the hook's event: %w", err))
	}
	text, err := withinHookWait(cmd.Context(), func(ctx context.Context) (string, error) {
		return c.hookText(ctx, cmd, agent, event)
	})
	c.warn(err)
	c.warn(c.stdout.text(agent.Answer(event.Name, text)))
}

// warn prints an error, if there is one, without making it the exit status.
func (c *cli) warn(err error) { _ = c.report(err) }

func (c *cli) hookText(ctx context.Context, cmd *cobra.Command, agent hook.Agent, event hook.Event) (string, error) {
	if err := c.enterDirectory(cmd, nil); err != nil {
		return "", err
	}
	vault, err := c.vault()
	if err != nil {
		return "", err
	}
	moment, tells := agent.Moment(event)
	if user, _ := cmd.Flags().GetBool("user"); !tells || user && projectAnswers(vault.Project, agent, event.Name) {
		return "", nil
	}
	turn := plugin.Turn{Session: event.Session, Moment: moment, Prompt: event.Prompt[:min(len(event.Prompt), longestPrompt)]}
	text, err := vault.linked(forAgent(event.Session)).Tell(hook.For(ctx, agent), turn)
	switch {
	case errors.Is(err, settings.ErrNoVault):
		return "", nil
	case errors.Is(err, daemon.ErrSilent):
		return memory.Unavailable(err) + text, err // the model does not see standard error
	case agent == hook.ClaudeCode && moment == plugin.Starting:
		return c.checkClaudeMemory(ctx, vault) + text, err
	}
	return text, err
}

// withinHookWait abandons a call that takes too long, since one that waits on a mount cannot be
// cancelled. It also catches a panic, whose exit status is that of a usageError.
func withinHookWait(ctx context.Context, call func(context.Context) (string, error)) (string, error) {
	limited, cancel := context.WithTimeoutCause(ctx, hookWait, fmt.Errorf("the vault did not answer within %v, so the agent is told nothing this turn", hookWait))
	defer cancel()
	return abandon.Start(func() (text string, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("cannot answer the hook: %v", cause)
			}
		}()
		return call(ctx)
	}).Await(limited)
}
