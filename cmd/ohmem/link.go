package main

import "github.com/spf13/cobra"

func (c *cli) linkCommand() *cobra.Command { return &cobra.Command{Use: "link", Hidden: true} }

func (c *cli) unlinkCommand() *cobra.Command { return &cobra.Command{Use: "unlink", Hidden: true} }
