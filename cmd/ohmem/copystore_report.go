package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/shell"
	"ohmem/sync"
	"ohmem/sync/hint"
)

func (s *storeCopy) printUnpublished() {
	if n := s.standing.Pending; n > 0 {
		err := fmt.Errorf("the copy leaves out the unpublished changes to %s here", count(n, "note"))
		s.stderr.warning(hint.With(err, "`ohmem sync` publishes them; then copy again"))
	}
	printHeld(s.stderr, "held, so not copied:", s.standing.Held, wholeStatus)
}

func (s *storeCopy) printCopied(c sync.Copied) {
	s.stdout.line("copied and verified: %s has %s (%s new) and %s (%s new)", s.to.Remote.URL,
		english.Plural(c.Entries, "log entry", "log entries"), humanize.Comma(int64(c.NewEntries)), count(c.Texts, "text"), humanize.Comma(int64(c.NewTexts)))
	if c.Removed > 0 {
		s.stdout.line("removed %s from the destination that forget or gc had removed from the source", count(c.Removed, "text"))
		s.stderr.line("that cannot erase the history of a git store, or the old objects of a bucket with versioning")
	}
	for _, revision := range named(c.Damaged) {
		s.stderr.warning(fmt.Errorf("the old text %s is damaged in the source", revision))
	}
	if len(c.Damaged) > 0 {
		s.stderr.hint(fmt.Sprintf("the copy lacks %s; run `ohmem doctor --deep` on a machine that has the text, and then copy again", count(len(c.Damaged), "text")))
	}
	if c.Behind {
		s.stderr.warning(hint.With(errors.New("a machine pushed to the source during the copy"), "copy again before you switch any machine to the new store"))
	}
}

// printSteps says how each machine leaves the source for the destination.
func (s *storeCopy) printSteps(derivedID string) {
	step := func(words string) { s.stdout.line("  %s %s", s.stdout.command, words) }
	s.stdout.line("Every machine still syncs with the source. To switch, first run this on each machine:")
	step("sync")
	s.stdout.line("If any of them pushed, copy again from one machine:")
	step("copy-store --to " + s.to.Name)
	s.stdout.line("Then run these on each machine, once it has the sign-in (`%s`):", loginFor(s.to))
	step("detach")
	step("config account " + s.to.Name)
	if s.from.Project != derivedID {
		step("config project_id " + shell.Quote(s.from.Project))
	}
	step("sync on")
	step("init")
	if s.from.Project == derivedID && !s.client.Project.Global() {
		s.stderr.hint("in a directory from `ohmem clone`, or one whose id was set by hand, also set the id to " + s.from.Project + " before `sync on`")
	}
	if _, set, _ := settings.EnvironmentAccount(); set {
		s.stderr.hint("run `unset OHMEM_REMOTE` before `sync on`, or it overrides the sign-in " + s.to.Name)
	}
}

// loginFor leaves out the credentials, and the key's path, which is this machine's.
func loginFor(a settings.Account) string {
	r := a.Remote
	words := []string{program, "login", shell.Quote(r.URL), "--user", r.User, "--name", a.Name}
	if r.Endpoint != "" {
		words = append(words, "--endpoint", shell.Quote(r.Endpoint))
	}
	if r.Region != "" {
		words = append(words, "--region", shell.Quote(r.Region))
	}
	if r.InsecureHTTP {
		words = append(words, "--insecure-http")
	}
	if r.KeyFile != "" {
		words = append(words, "--key-file", "FILE")
	}
	return strings.Join(words, " ")
}
