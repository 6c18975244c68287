package page

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

const tagged = "<img src=x> `as` **typed**"

func everyPart() []plugin.Block {
	to, then, long := new(deskView("edit")), time.Now().Add(-3*time.Hour), strings.Repeat("long", 30)
	both := plugin.Params{"items": "1 2"}
	return []plugin.Block{
		{Text: "Links are updated too. `ohmem log` shows the move.", Field: &plugin.Field{Label: "New name", Value: "ci/plan.md", Submit: plugin.Action{Label: "Rename"}}},
		{
			Heading: "Deleted together",
			Actions: []plugin.Action{{Label: "Bring them back", Params: both, Primary: true}, {Label: "Confirm deletions", Params: both, Confirm: "They go."}},
			Table: &plugin.Table{Columns: []string{"Note", "By", "When"}, Rows: [][]plugin.Cell{
				{{Item: "1", Text: "releasing.md", To: to, Detail: "How to cut a release"}, {Text: "claude on laptop"}, {Time: then}},
				{{Item: "2", Text: long + ".md", Tags: []plugin.Tag{{Label: "held", Tone: plugin.Warning}}}, {Text: "rm on desktop"}, {Time: then}},
			}},
		},
		{Heading: "Found and changed", Table: &plugin.Table{Columns: []string{"Note", "When"}, Rows: [][]plugin.Cell{
			{{To: to, TextParts: []plugin.Part{{Text: "ci/"}, {Text: "flaky", Found: true}, {Text: "-tests.md"}}, DetailParts: []plugin.Part{{Text: "Retry "}, {Text: tagged, Found: true}}}, {Time: then}},
			{{Text: "todo.md", To: to, Removed: []string{"- Wait 10 minutes", tagged}, Added: []string{"- Wait 15 minutes", "", long}}, {Time: then}},
		}}},
		{Heading: "Who wrote each line", Listing: &plugin.Listing{Runs: []plugin.Run{
			{Label: plugin.Cell{Text: "claude on laptop", To: to, Time: then}, First: 1, Lines: []string{"# Releasing", "", "  - " + tagged}},
			{Label: plugin.Cell{Text: "codex on desktop", Time: then, Tags: []plugin.Tag{{Label: "merge"}}, Detail: "as plan.md"}, First: 4, Lines: []string{long}},
		}}},
	}
}

// TestEveryPartFitsItsWindow also saves pictures in the directory that OHMEM_SCREENSHOTS names.
func TestEveryPartFitsItsWindow(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.locked(func() { d.blocks = everyPart() })
	origin := unsaved.Origin{Subject: "plan.md", View: deskView("edit"), Action: plugin.Action{Label: "Save", Name: "save"}, Others: []plugin.Action{{Label: "Merge both texts"}}}
	if err := d.drafts.Keep(unsaved.Draft{Origin: origin, Text: "# Plan\n", Time: time.Now().Add(-time.Hour)}); err != nil {
		t.Fatal(err)
	}
	b := newTab(t, d.address)
	for _, view := range []string{"edit", "blocks"} {
		b.open(deskView(view).Ref())
		b.run(`document.querySelector("#_newer").hidden = !document.querySelector("[data-live]")`)
		for scheme, width := range map[string]int64{"light": 1280, "dark": 360} {
			b.do(chromedp.EmulateViewport(width, map[string]int64{"edit": 700, "blocks": 1500}[view]))
			media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
			if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
				t.Fatal(err)
			}
			b.holds(`[...document.querySelectorAll("html, .card, .change")].every(e => e.scrollWidth <= e.clientWidth)`)
			b.screenshot(fmt.Sprintf("%s-parts-%s.png", scheme, view))
		}
	}
	b.sees("ohmem log shows", "ci/flaky-tests.md", "Retry "+tagged, "−", tagged, "+", "- Wait 15 minutes", "3", "  - "+tagged, "4")
	b.holds(`document.querySelectorAll("mark").length == 2 && !document.querySelector("main img")`)
}
