package main

import "github.com/spf13/cobra"

func (c *cli) detachCommand() *cobra.Command { return &cobra.Command{Use: "detach", Hidden: true} }
