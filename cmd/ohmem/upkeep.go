package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

var importCommand = command{
	name: "import", forms: []string{"DIR"}, min: 1, max: 1, completes: completeDirectories,
	summary: "bring in a folder of Markdown notes",
	help: `Copy the Markdown files under DIR into the memory, and leave DIR as it is. Where
a note of that name has other text, the two become a conflict: nothing is
overwritten. Importing twice changes nothing.`,
	examples: []string{"ohmem import ~/.claude/projects/-home-ada-shop/memory"},
	define: noFlags(func(ctx context.Context, c *cli, args []string) error {
		return c.importFolder(ctx, args[0])
	}),
}

func (c *cli) importFolder(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	vault, err := c.startVault()
	if err != nil {
		return err
	}
	imported, err := daemon.Call(ctx, vault.Client, daemon.Import, daemon.ImportRequest{Dir: dir, Program: program})
	if err != nil {
		return err
	}
	c.stdout.line("imported %s, %d already here, %d in conflict",
		count(len(imported.Added), "note"), len(imported.Unchanged), len(imported.Conflicts))
	printTrouble(c.stderr, sync.Status{Conflicts: imported.Conflicts})
	printHeld(c.stderr, "skipped:", imported.Skipped)
	return nil
}

var gcCommand = command{
	name: "gc", forms: []string{"[--keep AGE] [--dry-run]"},
	summary: "reclaim the space of old text",
	help: `Remove text that was replaced longer ago than AGE from the store and the cache,
and old drafts and backups from this machine. The log keeps every entry. Current
text, and what an open conflict needs, is never removed.`,
	examples: []string{"ohmem gc --keep 30d --dry-run"},
	define: func(f *pflag.FlagSet) action {
		keep := f.String("keep", fmt.Sprintf("%dd", sync.DefaultKeep/day), "keep text for this `AGE`, such as 12h, 30d or 1y")
		dryRun := f.Bool("dry-run", false, "say what would be removed, and remove nothing")
		return func(ctx context.Context, c *cli, _ []string) error {
			age, ok := parseAge(*keep)
			if !ok {
				return usagef("%q is not an age: give a number and a unit, such as 12h, 30d or 1y", *keep)
			}
			seconds := uint32(min(age.Seconds(), math.MaxUint32))
			reclaimed, err := call(ctx, c, daemon.GC, daemon.GCRequest{KeepSeconds: &seconds, DryRun: *dryRun})
			switch {
			case err != nil:
				return err
			case *dryRun:
				c.printReclaimed("would remove", reclaimed)
			default:
				c.printReclaimed("removed", reclaimed)
			}
			return nil
		}
	},
}

func (c *cli) printReclaimed(verb string, r sync.Reclaimed) {
	from := func(place, thing string, s sync.Space) {
		c.stdout.line("%s %s (%s) from the %s", verb, count(s.Count, thing), humanize.IBytes(uint64(s.Bytes)), place)
	}
	if r.StoreSkipped == "" {
		from("store", "text", r.Store)
	} else {
		c.stdout.line("left the store alone: %s", r.StoreSkipped)
	}
	from("cache", "text", r.Cache)
	from("backups", "file", r.Backups)
}

const forgetLimits = `This cannot erase the history of a git store, the old objects of a bucket with
versioning, or the copies on a machine that has not synced since. If the note
held a secret, rotate it.`

var forgetCommand = command{
	name: "forget", forms: []string{"NOTE [--yes]"}, min: 1, max: 1, completes: completeHistory,
	summary: "erase a note's past text everywhere",
	help: `Erase the text of every past revision of a note from the store, and from the
cache and backups of every machine. The note as it is now stays, so edit or
delete it first. There is no undo.

` + forgetLimits,
	define: func(f *pflag.FlagSet) action {
		yes := f.BoolP("yes", "y", false, "do not ask first")
		return func(ctx context.Context, c *cli, args []string) error { return c.forget(ctx, args[0], *yes) }
	},
}

func (c *cli) forget(ctx context.Context, note string, confirmed bool) error {
	vault, err := c.vault()
	if err != nil {
		return err
	}
	path, err := vault.note(note)
	if err != nil {
		return err
	}
	if !confirmed && !c.confirm(ctx, "Erase all past text of "+path+" from the store and every machine? Its present text stays, and there is no undo.") {
		return cmp.Or(ctx.Err(), ops.WithHint(errors.New("nothing was erased"), "answer yes, or give --yes"))
	}
	erased, err := daemon.Call(ctx, vault.Client, daemon.Forget, daemon.ForgetRequest{Path: path, Program: program})
	if err != nil {
		return err
	}
	c.printReclaimed("erased", erased)
	fmt.Fprintln(c.stderr, forgetLimits)
	return nil
}

// confirm asks a question to which silence is no.
func (c *cli) confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(c.stderr, "%s [y/N] ", escapeLine(question))
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- answer
	}()
	var answer string
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(answer, "\n") || !isTerminal(os.Stdin) {
		fmt.Fprintln(c.stderr)
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
