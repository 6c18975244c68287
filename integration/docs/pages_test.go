package docs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	top       = "../../"
	mostWords = 22_000
)

func TestTheManualStaysShort(t *testing.T) {
	total := 0
	for _, page := range pages() {
		words := len(strings.Fields(read(t, page))) // as wc -w counts them in a UTF-8 locale
		t.Logf("%6d %s", words, strings.TrimPrefix(page, top))
		total += words
	}
	if total > mostWords {
		t.Errorf("the manual has %d words, and may have %d: leave something out, rather than compress it", total, mostWords)
	}
}

// pages lists the whole manual.
func pages() []string {
	forUsers, _ := filepath.Glob(top + "docs/*.md")
	forMaintainers, _ := filepath.Glob(top + "docs/maintainers/*.md")
	return slices.Concat([]string{top + "README.md"}, forUsers, forMaintainers)
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
