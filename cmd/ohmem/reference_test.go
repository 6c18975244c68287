package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the reference pages in docs")

// TestReferenceIsCurrent makes each page from its template in testdata/reference.
func TestReferenceIsCurrent(t *testing.T) {
	for _, name := range []string{"commands.md", "settings.md"} {
		page, want := filepath.Join("../../docs", name), renderReference(t, name)
		if *update {
			if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(lines(string(got)), lines(want)); diff != "" {
			t.Errorf("docs/%s is out of date; run `go test ./cmd/ohmem -run Reference -update` (-page +code):\n%s", name, diff)
		}
	}
}

func renderReference(t *testing.T, name string) string {
	page, err := template.New(name).Funcs(helpFuncs).Funcs(manualFuncs).
		Funcs(template.FuncMap{"summary": summary, "prose": prose, "jsonFields": jsonFields}).
		ParseFiles(filepath.Join("testdata/reference", name))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := page.Execute(&text, new(cli).rootCommand()); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

var firstParagraph = regexp.MustCompile(`^.+(\n.+|\n\n {4}.+)*`)

// summary is the first paragraph of a command's help, with the indented block that it may introduce.
func summary(long string) string { return firstParagraph.FindString(long) }

var codeWords = regexp.MustCompile("`[^`]*`|" + `--[a-z][a-z=-]*|~/[\w./]*\w`)

// prose marks the flags and paths in a text that was written for a terminal.
func prose(text string) string {
	return codeWords.ReplaceAllStringFunc(text, func(code string) string { return "`" + strings.Trim(code, "`") + "`" })
}
