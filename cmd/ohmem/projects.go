package main

import "github.com/spf13/cobra"

func (c *cli) projectsCommand() *cobra.Command { return &cobra.Command{Use: "projects", Hidden: true} }
