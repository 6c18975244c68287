package page

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ohmem/cmd/internal/plugin"
)

func TestMarkdownRunsAndLoadsNothing(t *testing.T) {
	for source, want := range map[string]string{
		"<b onclick=x>a</b> <!-- c -->":         "&lt;b onclick=x&gt;a&lt;/b&gt; &lt;!-- c --&gt;",
		"<script>\nx\n</script>":                "&lt;script&gt;\nx\n&lt;/script&gt;",
		"[a](javascript:x) [b](JaVaScRiPt:x)":   "a b",
		"[a](java&#115;cript&colon;x)":          "a",
		"[a][r]\n\n[r]: data:text/html,x":       "a",
		"<javascript:x> <file:///etc>":          "javascript:x file:///etc",
		"[a](//host/x) [b](/../x) [c](../../x)": "a b c",
		"[a](http:x)":                           "a",
		`[a](https://h/"><b> "title")`:          `<a href="https://h/%22%3E%3Cb%3E" rel="noreferrer">a</a>`,
		"![a](https://h/i.png)":                 `<a href="https://h/i.png" rel="noreferrer">Image: a</a>`,
		"[![a](https://h/i.png)](#top)":         `<a href="#top" rel="noreferrer">Image: a</a>`,
		"[a](../x%20y.md#part)":                 `<a href="p?from=dir%2Fn.md&amp;path=x+y.md#part" rel="noreferrer">a</a>`,
		"www.h.org":                             `<a href="http://www.h.org" rel="noreferrer">www.h.org</a>`,
	} {
		got, err := markdown(plugin.Document{Markdown: source, Path: "dir/n.md", Links: &plugin.Target{Page: "p"}}, plugin.Target.Ref)
		if err != nil || string(got) != "<p>"+want+"</p>\n" {
			t.Errorf("%q gave %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestAVeryLongDocumentIsShownAsText(t *testing.T) {
	got, err := markdown(plugin.Document{Markdown: strings.Repeat(">", 1<<20)}, plugin.Target.Ref)
	if n := strings.Count(string(got), "&gt;"); err != nil || n != 1<<20 {
		t.Errorf("%d characters are shown, %v", n, err)
	}
}

func TestChangedLinesStandSideBySide(t *testing.T) {
	got, err := compare(plugin.Diff{Left: plugin.Side{Text: "same\nport 80 is open\ngone\nend\n"}, Right: plugin.Side{Text: "same\nport 8080 is open\nend\nnew\n"}})
	want := comparison{Hunks: [][]row{{
		{false, line{1, "same", "", ""}, line{1, "same", "", ""}},
		{true, line{2, "port ", "80", " is open"}, line{2, "port ", "8080", " is open"}},
		{true, line{3, "gone", "", ""}, line{}},
		{false, line{4, "end", "", ""}, line{3, "end", "", ""}},
		{true, line{}, line{4, "new", "", ""}},
	}}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestLaterHunksAreNumberedAndLongDiffsAreCut(t *testing.T) {
	var middle strings.Builder
	for r := 'a'; r <= 'z'; r++ {
		middle.WriteString(string(r) + "\n")
	}
	got, err := compare(plugin.Diff{Left: plugin.Side{Text: middle.String()}, Right: plugin.Side{Text: "1\n2\n" + middle.String() + strings.Repeat("x\n", maxRows)}})
	if err != nil || len(got.Hunks) != 2 || got.Omitted != 2+2*contextLines {
		t.Fatalf("%d hunks, %d omitted, %v", len(got.Hunks), got.Omitted, err)
	}
	if first := got.Hunks[1][0]; first.Left.Number != 24 || first.Right.Number != 26 {
		t.Errorf("the second hunk starts at %+v", first)
	}
}
