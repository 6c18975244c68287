package main

import (
	_ "embed"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"ohmem/cmd/internal/settings"
)

//go:embed manual.md
var manualTemplate string

// A definition is an entry in one of the lists that the manual page shares with the reference in docs.
type definition struct{ Name, Meaning string }

var variableDefinitions = []definition{
	{"OHARNESS_HOME", "the directory to use instead of ~/.oharness"},
	{"OHMEM_REMOTE, OHMEM_USER", "a store's URL and a user name, which override every saved sign-in"},
	{"OHMEM_ENDPOINT, OHMEM_KEY_FILE, OHMEM_INSECURE_HTTP", "with OHMEM_REMOTE, the same as login's --endpoint, --key-file and --insecure-http (true or false)"},
	{"OHMEM_PROJECT_ID", "overrides the project_id setting"},
	{"AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_PROFILE", "credentials for a bucket, which login saves"},
	{"NO_COLOR", "turns colour off"},
}

var fileDefinitions = []definition{
	{"PROJECT/.oharness/memory/", "the notes"},
	{"PROJECT/.oharness/identity.local", "the vault's id, its settings, and where it first synced"},
	{"~/.oharness/accounts.yaml", "the sign-ins, with their secrets in plain text"},
	{"~/.oharness/machine.yaml", "the machine's id and sync switch"},
	{"~/.oharness/notify.yaml", "the notify command"},
	{"~/.oharness/plugins.json", "which plugins are enabled"},
	{"~/.oharness/memory-sync/VAULT_ID/", "the vault's cache, history, links and log"},
	{"~/.oharness/memory-backups/VAULT_ID/", "deleted notes and losing versions, as plain Markdown"},
	{"~/.oharness/memory-global/", "your global notes"},
	{"~/.oharness/memory-detached/", "vaults that detach set aside"},
}

var manualFuncs = template.FuncMap{
	"exitMeanings": func() map[exitCode]string { return exitMeanings },
	"settings":     settings.Defaults,
	"variables":    func() []definition { return variableDefinitions },
	"files":        func() []definition { return fileDefinitions },
}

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
	manual := template.Must(template.New("manual").Funcs(helpFuncs).Funcs(manualFuncs).Parse(manualTemplate))
	if err := manual.Execute(&text, root); err != nil {
		return err
	}
	page := &cobra.Command{Use: root.Use, Short: root.Short, Long: text.String(), DisableAutoGenTag: true, DisableFlagsInUseLine: true}
	page.InitDefaultHelpFlag()
	page.Flag("help").Hidden = true // or it would be listed as the only option
	return doc.GenMan(page, &doc.GenManHeader{Source: program + " " + programVersion(), Manual: "User Commands"}, c.stdout)
}
