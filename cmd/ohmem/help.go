package main

import (
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const overview = `ohmem mounts the Markdown notes in a project's .oharness/memory, records every
save as a revision, and syncs through storage that you own. When two machines
disagree, both versions stay on disk until you choose.`

const conventions = `A vault is one project's notes and their history on this machine. A store is the
bucket, folder or git repository that it syncs with. Commands use the project
that you are in, and work whether or not its notes are mounted.

NOTE is a path relative to the memory directory, or any path into it. You can
leave off .md. REV is 4 or more digits of a revision's id.`

// A command's Use has a line for each of its forms, and its Example a line for each example. The first
// paragraph of its Long must stand alone, because docs/commands.md has only that.
const helpTemplate = `{{if .HasParent -}}
{{range $i, $form := lines .Use}}{{if $i}}      {{else}}Usage:{{end}} ohmem {{$form}}
{{end}}
{{.Long}}
{{with flagRows .}}
{{heading $ "Flags:"}}
{{table .}}{{end}}{{with .Example}}
{{heading $ "Examples:"}}
{{range lines .}}  {{.}}
{{end}}{{end}}

{{- else -}}
{{.Long}}

Usage: {{.Use}}
{{range $group := .Groups}}
{{heading $ .Title}}
{{range $.Commands}}{{if and (eq .GroupID $group.ID) (not .Hidden)}}  {{rpad .Name 11}} {{.Short}}
{{end}}{{end}}{{end}}
{{conventions}}

` + "`ohmem COMMAND --help` says more about each.\n{{end}}"

// helpFuncs serve the help and the manual.
var helpFuncs = template.FuncMap{
	"lines":       lines,
	"flagRows":    flagRows,
	"conventions": func() string { return conventions },
	"heading":     func(cmd *cobra.Command, text string) safe { return cmd.OutOrStdout().(output).paint(bold, text) },
	"table": func(rows [][]string) string {
		var text strings.Builder
		output{Writer: &text}.table("  ", []style{plain, plain}, rows)
		return text.String()
	},
}

func init() { cobra.AddTemplateFuncs(helpFuncs) }

func lines(text string) []string { return strings.Split(text, "\n") }

// flagRows spells and explains each of a command's own flags. Pflag would add "[=true|false]" to every switch.
func flagRows(cmd *cobra.Command) (rows [][]string) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, help := pflag.UnquoteUsage(f)
		spelling := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			spelling = "-" + f.Shorthand + ", " + spelling
		}
		if !slices.Contains([]string{"", "false", "0", "[]"}, f.DefValue) {
			help += " (default: " + f.DefValue + ")"
		}
		rows = append(rows, []string{spelling, help})
	})
	return rows
}

// helpCommand replaces cobra's, which exits 0 when there is no such command.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "help [COMMAND]",
		Short:             "list the commands, or explain one",
		Long:              "List the commands, or explain one.",
		Args:              takes(0, 1),
		ValidArgsFunction: upTo(1, completeCommands),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Root().Help()
			}
			topic, err := find(cmd.Root(), args[0])
			if err != nil {
				return err
			}
			return topic.Help()
		},
	}
}
