package main

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var manCommand = command{
	name: "man", summary: "print the manual page",
	help:     "Print the manual page, in roff.",
	examples: []string{"ohmem man | man -l -"},
	define: noFlags(func(_ context.Context, c *cli, _ []string) error {
		writeManual(c.stdout)
		return nil
	}),
}

type definition struct{ name, meaning string }

var (
	environment = []definition{
		{"OHARNESS_HOME", "Replaces ~/.oharness."},
		{"OHMEM_REMOTE, OHMEM_USER, OHMEM_ENDPOINT", "A sign-in without a file, for containers."},
		{"OHMEM_KEY_FILE, OHMEM_INSECURE_HTTP", "For that sign-in, what the flags of login are."},
		{"OHMEM_PROJECT_ID", "The project's id, where git cannot give one."},
		{"AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_PROFILE", "Credentials for S3, which login remembers."},
		{"NO_COLOR", "Turns colour off."},
	}
	files = []definition{
		{"PROJECT/.oharness/memory/", "The notes."},
		{"PROJECT/.oharness/identity.local", "The vault's id, pin and settings."},
		{"~/.oharness/accounts.yaml", "The sign-ins."},
		{"~/.oharness/plugins.json", "Which plugins are enabled."},
		{"~/.oharness/memory-sync/VAULT_ID/", "The cache with the history, the socket and the log."},
		{"~/.oharness/memory-backups/VAULT_ID/", "Deleted notes and losing versions, as plain Markdown."},
	}
)

func writeManual(w io.Writer) {
	fmt.Fprintf(w, ".TH OHMEM 1 \"\" \"ohmem %s\" \"User Commands\"\n.nh\n.ad l\n", roff(programVersion()))
	fmt.Fprintf(w, ".SH NAME\nohmem \\- %s\n", roff(tagline))
	fmt.Fprintf(w, ".SH SYNOPSIS\n.B ohmem\n%s\n", roff("[-C DIR] COMMAND [ARGUMENTS]"))
	fmt.Fprintf(w, ".SH DESCRIPTION\n%s\n", paragraphs(overview+"\n\n"+conventions))
	fmt.Fprintln(w, ".SH COMMANDS")
	for _, cmd := range commands {
		if !cmd.hidden {
			writeManualEntry(w, cmd)
		}
	}
	var codes []definition
	for _, e := range exitMeanings {
		codes = append(codes, definition{fmt.Sprint(int(e.code)), e.meaning})
	}
	writeTerms(w, ".SH EXIT STATUS\n", codes)
	writeTerms(w, ".SH ENVIRONMENT\n", environment)
	writeTerms(w, ".SH FILES\n", files)
}

func writeManualEntry(w io.Writer, cmd command) {
	fmt.Fprintf(w, ".SS %s\n", roff(cmd.name))
	for _, form := range cmd.synopsis() {
		fmt.Fprintf(w, "\\fB%s\\fR\n.br\n", roff(form))
	}
	fmt.Fprintf(w, ".PP\n%s\n", paragraphs(cmd.help))
	var flags []definition
	for _, f := range cmd.options() {
		flags = append(flags, definition{spellFlag(f), flagHelp(f)})
	}
	writeTerms(w, "", flags)
	if cmd.examples != nil {
		fmt.Fprintf(w, ".PP\n.RS 4\n.EX\n%s\n.EE\n.RE\n", roff(strings.Join(cmd.examples, "\n")))
	}
}

func writeTerms(w io.Writer, heading string, terms []definition) {
	fmt.Fprint(w, heading)
	for _, t := range terms {
		fmt.Fprintf(w, ".TP\n\\fB%s\\fR\n%s\n", roff(t.name), roff(t.meaning))
	}
}

// paragraphs sets help text, in which an indented paragraph keeps its layout.
func paragraphs(text string) string {
	parts := strings.Split(text, "\n\n")
	for i, p := range parts {
		if parts[i] = roff(p); strings.HasPrefix(p, " ") {
			parts[i] = ".EX\n" + parts[i] + "\n.EE"
		}
	}
	return strings.Join(parts, "\n.PP\n")
}

var (
	roffLiterals = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "~", `\(ti`)
	roffRequest  = regexp.MustCompile(`(?m)^\.`)
	roffCode     = regexp.MustCompile("`([^`]*)`")
)

func roff(text string) string {
	text = roffRequest.ReplaceAllString(roffLiterals.Replace(text), `\&.`)
	return roffCode.ReplaceAllString(text, `\fB$1\fR`)
}
