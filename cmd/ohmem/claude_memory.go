package main

import (
	"context"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/setup"
)

// setUpAgent is setup.Run, with the second path that Claude Code's settings name made or taken away.
func (c *cli) setUpAgent(ctx context.Context, target setup.Target, o setup.Options) (setup.Result, error) {
	if !target.IsClaudeCode() || o.User {
		return setup.Run(target, o)
	}
	vault, err := c.vaultAt(c.here, !o.Undo)
	if err == nil && !o.Undo {
		_, err = vault.Project.Vault() // the path is named for the vault, and a copied project gets its own here
	}
	if err != nil {
		return setup.Result{}, err
	}
	result, err := setup.Run(target, o)
	if err != nil {
		return result, err
	}
	return result, c.matchSecondPath(ctx, vault, o.Undo)
}

func (c *cli) matchSecondPath(ctx context.Context, v vault, undo bool) error {
	if undo && v.Project.Identified() == nil {
		if _, err := v.Project.Vault(); err != nil { // a copy must not take away the original's path
			return err
		}
	}
	path, _ := v.Project.SecondPath()
	user := setup.UserOfSecondPath(v.Project)
	switch {
	case user == "" && !path.Exists():
		return nil
	case user != "" && undo:
		c.stderr.line("kept %s, because %s still uses it", path.Memory(), user)
		return nil
	}
	report, err := daemon.SetSecondPath(ctx, v.Client, user != "")
	if failure := report.MountError; failure != nil {
		c.stderr.line("Claude Code cannot save a memory from a worktree yet: %s", failure.Message)
		c.stderr.hint(failure.Next)
	}
	return err
}

// wrongMemoryWarning is short enough to fit beside the longest index in what Claude Code takes from a hook.
const wrongMemoryWarning = "Warning from ohmem: your own memory directory does not lead to this project's notes, as after a copy or a move. " +
	"Do not write there: save memories with the `memory` tool, and tell the user to run `ohmem setup claude-code`.\n\n"

// sameFolderNotice is needed because mv takes the two mounts for two disks, and so removes the target first.
const sameFolderNotice = "Your own memory directory is .oharness/memory/ under another name, so never move or copy a file between the two.\n\n"

// checkClaudeMemory follows a hook's request to the vault, by which a moved or copied project was noticed. It
// makes the second path again if that was lost with the home, and returns what the model must be told.
func (c *cli) checkClaudeMemory(ctx context.Context, vault vault) string {
	err := setup.CheckClaudeMemory(vault.Project)
	path, _ := vault.Project.SecondPath()
	used := setup.UserOfSecondPath(vault.Project) != ""
	if err == nil && used && !path.Exists() {
		err = remakeSecondPath(ctx, vault, path)
	}
	switch {
	case err != nil:
		c.warn(err)
		return wrongMemoryWarning
	case used:
		return sameFolderNotice
	}
	return ""
}

// remakeSecondPath does not ask a vault that this home has no record of, since that would start a new cache.
func remakeSecondPath(ctx context.Context, v vault, path settings.SecondPath) error {
	if v.Project.CheckHome() != nil {
		return path.Add(v.Project.Memory)
	}
	_, err := daemon.SetSecondPath(ctx, v.Client, true)
	return err
}
