package main

import "github.com/spf13/cobra"

func (c *cli) cloneCommand() *cobra.Command { return &cobra.Command{Use: "clone", Hidden: true} }
