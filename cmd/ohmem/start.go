package main

import (
	"context"
	"os"
	"runtime"
	"strconv"

	"ohmem/cmd/internal/daemon"
	"ohmem/fs"
)

// A starter starts a vault's mount or watcher in the background, and says so once it is ready.
type starter struct {
	*cli
	client daemon.Client
}

// check comes before any start.
func (s starter) check(ctx context.Context) error {
	if err := s.client.Home.CheckWritable(); err != nil {
		return err
	}
	return firstSync{cli: s.cli}.check(ctx, s.client.Project)
}

func (s starter) mount(ctx context.Context, allowOther *bool) error {
	if allowOther == nil {
		return s.start(ctx, "mounted")
	}
	return s.start(ctx, "mounted", strconv.FormatBool(*allowOther))
}

// mountOrWatch tries a mount beside the notes first, so that only the system's refusal leads to a watcher.
func (s starter) mountOrWatch(ctx context.Context) error {
	refusal := fs.TryMount(s.client.Project.Memory, fs.Options{})
	if refusal == nil {
		return s.mount(ctx, nil)
	}
	err := s.start(ctx, "watching", daemonWatches)
	if err == nil {
		s.stderr.line("cannot mount, so a background watcher syncs the notes until `ohmem unmount`: %s", refusal.Error())
		if runtime.GOOS == "linux" {
			s.stderr.hint("without a mount, saving an outdated copy of a note replaces newer edits instead of making a conflict; `ohmem doctor` says how to enable mounts")
		}
	}
	return err
}

// startAgain brings back what was left running. A watcher comes back as a mount if the system now allows one.
func (s starter) startAgain(ctx context.Context, watched bool) error {
	holder, running, err := daemon.Running(ctx, s.client)
	if running {
		s.stderr.line("%s is already %s", s.client.Project.Root, servedAs[holder.Role])
	}
	if running || err != nil {
		return err
	}
	if err := s.check(ctx); err != nil {
		return err
	}
	if watched {
		return s.mountOrWatch(ctx)
	}
	return s.mount(ctx, nil)
}

var servedAs = map[daemon.Role]string{daemon.RoleMount: "mounted", daemon.RoleWatch: "watched"}

func (s starter) start(ctx context.Context, verb string, arguments ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	status, err := daemon.Start(ctx, s.client, append([]string{self, "daemon", s.client.Project.Checkout}, arguments...))
	if err == nil {
		s.printStarted(verb, status)
	}
	return err
}
