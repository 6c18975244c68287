package main

import (
	"context"
	"errors"
	"fmt"

	"ohmem/cmd/internal/builtin/memory"
	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/fs"
	"ohmem/sync"
)

// confined reports whether err is what a sandbox makes of a command that needs the vault.
func confined(err error) bool {
	return daemon.OutOfReach(err) && !errors.Is(err, settings.ErrOtherHome)
}

// printPlainStatus prints the rows of a status that need no vault. It leaves out those that it cannot tell.
func printPlainStatus(ctx context.Context, o output, c daemon.Client) {
	row := func(label, value string) { o.line("%s %s", o.paint(faint, fmt.Sprintf("%-9s", label)), value) }
	if condition, _ := fs.Inspect(c.Project.Memory); condition == fs.Mounted {
		row("memory", c.Project.Memory+" (mounted)")
	} else {
		row("memory", c.Project.Memory)
	}
	if s := knownSettings(c.Project); s.Remote.URL != "" && s.Project != "" {
		row("project", s.Project)
		row("remote", describeRemote(ops.Place{Remote: s.Remote.URL, User: s.Remote.User, ReadOnly: s.Remote.ReadOnly}))
	}
	if dir, err := c.PlainFiles(ctx); err == nil {
		row("notes", fmt.Sprint(len(memory.Folder{FS: dir}.Notes())))
	} else {
		row("notes", err.Error())
	}
	row("state", "not known here")
}

// knownSettings is as much of a vault's settings as this home can tell.
func knownSettings(p *settings.Project) (s sync.Settings) {
	if p.CheckHome() != nil {
		return s
	}
	if v, err := p.Existing(); err == nil {
		s, _ = v.Settings()
	}
	return s
}
