package main

import (
	"context"
	"fmt"

	"ohmem/cmd/internal/shell"
	"ohmem/sync"
)

var keygenCommand = command{
	name: "keygen", forms: []string{"FILE"}, min: 1, max: 1, completes: completeFiles,
	summary: "make a key for end-to-end encryption",
	help: `Write a new key to FILE, which must not exist. With ` + "`login --key-file FILE`" + ` the
store then holds no text, name or hash of a note. Every machine needs the same
key, and without it nobody can read the store: keep a copy somewhere safe.`,
	examples: []string{"ohmem keygen ~/.oharness/notes.key"},
	define: noFlags(func(_ context.Context, c *cli, args []string) error {
		if err := sync.GenerateKey(args[0]); err != nil {
			return err
		}
		c.stdout.line("wrote a new key to %s", args[0])
		c.stderr.line("keep a copy somewhere safe: every machine needs it, and without it the store cannot be read")
		c.stderr.hint(fmt.Sprintf("sign in with `ohmem login URL --user NAME --key-file %s`", shell.Quote(args[0])))
		return nil
	}),
}
