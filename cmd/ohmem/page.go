package main

import (
	"github.com/spf13/cobra"

	"ohmem/cmd/internal/linked"
	"ohmem/cmd/internal/page"
)

func (c *cli) pageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "page [--port N] [--no-open]",
		Short: "browse and manage the notes in a browser",
		Long: `Serve the Memory page to this machine until Ctrl-C, and open it in your browser.

The address that it prints has a token that works for this run only. The browser
opens only if you run this in a terminal. The page shows the state of sync,
notes, conflicts, history and what each session changed. It can switch to the
other vaults on this machine.`,
	}
	port := cmd.Flags().Uint16("port", 0, "listen on port `N` of 127.0.0.1 instead of a free one")
	noOpen := cmd.Flags().Bool("no-open", false, "only print the address")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		vault, err := c.hostedVault()
		if err != nil {
			return err
		}
		c.stderr.warning(vault.Project.WarnOfNewCache()) // the next line would start that cache unannounced
		opened, err := vault.Project.Vault()
		if err != nil {
			return err
		}
		ready := func(address, launcher string) {
			c.stdout.line("%s", address)
			if c.stdout.terminal && !*noOpen && page.Open(launcher) != nil {
				c.stderr.line("open that address in a browser")
			}
		}
		o := page.Options{Port: int(*port), Machine: linked.Machine{Own: vault.Client}, Ready: ready}
		return page.Serve(cmd.Context(), linked.ForPage(vault.Client, opened.ID, opened.State), o)
	}
	return cmd
}
