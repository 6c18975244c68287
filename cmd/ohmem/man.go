package main

import (
	_ "embed"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

//go:embed manual.md
var manualTemplate string

func (c *cli) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "print the manual page",
		Long:    "Print the manual page, in roff.",
		Example: "ohmem man | man -l -",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.printManual(cmd.Root())
		},
	}
}

// printManual describes all the commands as if they were one, because cobra gives each a page of its own.
func (c *cli) printManual(root *cobra.Command) error {
	var text strings.Builder
	manual := template.Must(template.New("manual").Funcs(helpFuncs).Parse(manualTemplate))
	if err := manual.Execute(&text, root); err != nil {
		return err
	}
	page := &cobra.Command{Use: root.Use, Short: root.Short, Long: text.String(), DisableAutoGenTag: true, DisableFlagsInUseLine: true}
	page.InitDefaultHelpFlag()
	page.Flag("help").Hidden = true // or it would be listed as the only option
	return doc.GenMan(page, &doc.GenManHeader{Source: program + " " + programVersion(), Manual: "User Commands"}, c.stdout)
}
