package main

import (
	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/settings"
)

func messengerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    daemon.MessengerCommand + " STATE",
		Hidden: true,
		Long:   "Run the notify command with the message on stdin, and log its failure. A mount, a watcher or a sync starts this.",
		Args:   takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			home, err := settings.FindHome()
			if err != nil {
				return err
			}
			return daemon.RunMessenger(cmd.Context(), home, args[0])
		},
	}
}
