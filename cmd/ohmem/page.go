package main

import (
	"github.com/spf13/cobra"

	"ohmem/cmd/internal/linked"
	"ohmem/cmd/internal/page"
)

func (c *cli) pageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "page [--port N] [--no-open]",
		Short: "browse and tend the notes in a browser",
		Long: `Serve the Memory page on this machine alone until Ctrl-C, and print its address,
which holds a token for this run. The page shows sync, what each agent's session
changed, notes, conflicts and history, and can switch to this machine's other
vaults. From a terminal it also opens in your browser.`,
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
