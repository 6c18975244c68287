package main

import "github.com/spf13/cobra"

func (c *cli) copyStoreCommand() *cobra.Command {
	return &cobra.Command{Use: "copy-store", Hidden: true}
}
