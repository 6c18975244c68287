package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/shell"
	"ohmem/sync"
)

func (c *cli) keygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen FILE",
		Short: "make a key for end-to-end encryption",
		Long: `Write a new encryption key to FILE, which must not exist. Keep a copy: every
machine needs the key, and without it the store cannot be read.

Sign in with ` + "`login --key-file FILE`" + `, and the store will hold no readable text,
name or hash of a note.`,
		Example:           "ohmem keygen ~/.oharness/notes.key",
		Args:              takes(1, 1),
		ValidArgsFunction: upTo(1, completeFiles),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := sync.GenerateKey(args[0]); err != nil {
				return err
			}
			c.stdout.line("wrote a new key to %s", args[0])
			c.stderr.line("keep a copy somewhere safe: every machine needs it, and without it the store cannot be read")
			c.stderr.hint(fmt.Sprintf("sign in with `ohmem login URL --user NAME --key-file %s`", shell.Quote(args[0])))
			return nil
		},
	}
}
