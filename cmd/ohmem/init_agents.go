package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/setup"
)

func (r *initRun) ignoreNotes(context.Context) error {
	project := r.client.Project
	if !project.InGit() {
		return nil
	}
	result, err := setup.IgnoreNotes(r.options)
	if len(result.Changes) > 0 {
		r.did("added ignore rules to %s", r.changedFiles(result))
	}
	if err != nil {
		return err
	}
	ignored, err := project.NotesIgnored()
	switch {
	case err != nil:
		return fmt.Errorf("cannot tell whether git ignores the notes: %w", err)
	case ignored:
		r.stdout.line("git ignores the notes")
	default:
		r.stdout.line("git does not ignore the notes, since it tracks some or .oharness/.gitignore says to keep them")
	}
	return nil
}

func (r *initRun) wireAgents(ctx context.Context) {
	switch {
	case ctx.Err() != nil:
		return
	case r.client.Project.Global():
		r.stdout.line("no agent needs setting up: every project already sees the global notes")
		return
	case len(r.agents) == 0:
		r.stdout.line("found no agent on PATH")
		r.stderr.hint("to set one up anyway, run `ohmem init --agent NAME` with claude-code, codex, gemini or opencode")
	}
	for _, agent := range r.agents {
		r.step(ctx, func(ctx context.Context) error { return r.wire(ctx, agent) })
	}
	if len(r.wired) > 0 {
		r.stderr.hint("from their next start, these agents can change the notes without asking; `ohmem setup AGENT --undo` reverses that")
	}
	if slices.Contains(r.wired, setup.ClaudeCode) && r.client.Project.InGit() {
		r.stderr.hint("keep .claude/settings.local.json out of git: it names a folder on this machine")
	}
	for _, agent := range r.agents {
		r.step(ctx, func(ctx context.Context) error { return r.offerImport(ctx, agent) })
	}
}

func (r *initRun) wire(ctx context.Context, agent setup.Target) error {
	forUser, problems := setup.WiredForUser(agent, r.options)
	var err error
	if forUser {
		r.stdout.line("%s is already set up for every project", agent.Title())
	} else {
		problems, err = r.wireProject(ctx, agent)
	}
	for _, problem := range problems {
		r.stderr.warning(problem)
	}
	if err != nil {
		return fmt.Errorf("cannot set up %s: %w", agent.Title(), err)
	}
	return nil
}

func (r *initRun) wireProject(ctx context.Context, agent setup.Target) (problems []error, err error) {
	if err := setup.CheckScope(agent, r.options); err != nil {
		return nil, err
	}
	result, err := setup.Run(agent, r.options)
	switch {
	case err != nil:
		r.changed = r.changed || len(result.Changes) > 0
		return nil, err
	case len(result.Changes) == 0:
		r.stdout.line("%s is already set up", agent.Title())
	default:
		r.did("set up %s in %s", agent.Title(), r.changedFiles(result))
		r.wired = append(r.wired, agent)
	}
	if agent == setup.ClaudeCode {
		err = r.matchSecondPath(ctx, vault{r.client}, false)
	}
	return result.Problems, err
}

// changedFiles names those in the project by their paths from there.
func (r *initRun) changedFiles(result setup.Result) string {
	var names []string
	for _, change := range result.Changes {
		names = append(names, strings.TrimPrefix(change.Path, r.client.Project.Checkout+string(filepath.Separator)))
	}
	return strings.Join(names, ", ")
}
