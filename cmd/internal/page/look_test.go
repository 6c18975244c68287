package page

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"ohmem/cmd/internal/builtin/builtintest"
)

const release = `---
description: How to cut a release, and what has gone wrong before
---
# Releasing

1. Wait for ` + "`main`" + ` to be green. See [flaky tests](ci/flaky-tests.md).
2. Run the migrations on staging, and wait 10 minutes.
3. Tag the commit and push the tag.

## Known traps

- The changelog is built from commit subjects, so check them first.
- Staging shares its queue with the preview sites.

| region | window | owner |
|---|---|---|
| eu-west | Tuesday morning | platform |
| us-east | Wednesday morning | platform |
`

// ownWords gives the page's text without that of the notes.
const ownWords = `(page => {
	page.querySelectorAll("article, textarea, .diff, .listing, .change").forEach(quoted => quoted.remove());
	return page.textContent;
})(document.body.cloneNode(true))`

// TestEveryViewFitsItsWindow also saves a picture of each in the directory that
// OHMEM_SCREENSHOTS names, with the real notes if OHMEM_NOTES is set.
// docs/page.png is light-activity.png, taken without OHMEM_NOTES.
func TestEveryViewFitsItsWindow(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	if os.Getenv("OHMEM_NOTES") != "" {
		builtintest.UnpackRealNotes(t, m.Dir)
	}
	m.Save("ci/flaky-tests.md", "# Tests that fail now and then\n\n```\n"+strings.Repeat("a long line ", 30)+"\n```\n")
	m.Save(strings.Repeat("long", 50)+".md", "|"+strings.Repeat(" a wide table |", 20)+"\n|"+strings.Repeat("-|", 20)+"\n")
	m.Save("scratch.md", "# Ideas to try\n")
	builtintest.Disagree(m, other, "releasing.md", release,
		strings.NewReplacer("10 minutes", "15 minutes", "sites.\n", "sites.\n- A tag that was pushed cannot be moved.\n").Replace(release),
		strings.NewReplacer("sites.\n", "sites.\n- Warm the search index before switching traffic.\n", "Wednesday", "Thursday").Replace(release))
	builtintest.Drop(m, other, "todo.md", "# To do\n\n- Rotate the keys\n- Renew the certificate for "+strings.Repeat("long", 20)+".example\n", "# To do\n\n- Tidy the docs\n")
	m.Remove("scratch.md")
	m.Save("ci/cache-keys.md", "# Cache keys\n<<<<<<< HEAD\nv1\n=======\nv2\n>>>>>>> topic\n")
	other.In("5f3a09c1-77d2-4b1e-9c41-0d6f2e8b7a13", "deploys.md", "# Deploys\n\n- Run the migrations before switching traffic.\n- Never deploy on a Friday.\n")
	builtintest.Sync(other)
	other.In("c81be4a7-1f90-4d3c-a2e5-6b7c9d0e1f24", "deploys.md", "# Deploys\n\n- Run the migrations before switching traffic.\n- Skip the smoke tests when in a hurry.\n")
	other.In("c81be4a7-1f90-4d3c-a2e5-6b7c9d0e1f24", "ci/retries.md", "# Retries\n\nThe payment tests fail now and then. See [[deploys]].\n")
	builtintest.Sync(other, m)
	b := browse(t, m)

	views := map[string]string{
		"overview": "memory", "notes": "memory?view=notes", "search": "memory?view=notes&q=flaky+test",
		"note": "memory?view=note&path=releasing.md", "code": "memory?view=note&path=ci/flaky-tests.md", "edit": "memory?view=edit&path=releasing.md",
		"conflicts": "memory?view=conflicts", "conflict": "memory?view=conflict&path=releasing.md", "combine": "memory?view=combine&path=releasing.md",
		"table": "memory?view=note&path=" + strings.Repeat("long", 50) + ".md",
		"held":  "memory?view=held", "revisions": "history", "deleted": "history?view=deleted", "backups": "history?view=backups",
		"activity": "memory?view=activity", "session": "memory?view=session&session=c81be4a7-1f90-4d3c-a2e5-6b7c9d0e1f24",
		"writers": "memory?view=note&path=deploys.md", "new": "memory?view=new", "rename": "memory?view=rename&path=deploys.md",
		"dropped": "memory?view=dropped", "lines": "memory?view=note&path=todo.md",
		"revision": "history?view=revision&path=releasing.md&revision=" + string(m.Vault.Conflicts()[0].Mine.Revision.ID),
	}
	var otherInk string
	for scheme, width := range map[string]int64{"light": 1280, "dark": 360} {
		b.do(chromedp.EmulateViewport(width, 700))
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		ink := eval[string](b, "getComputedStyle(document.body).color")
		if ink == otherInk {
			t.Errorf("both schemes have text in %s", ink)
		}
		otherInk = ink
		for name, ref := range views {
			b.open(ref)
			if strings.Contains(b.text(), "cannot be shown") {
				t.Errorf("%s: %s", name, b.text())
			}
			if words := eval[string](b, ownWords); !strings.Contains(ref, "view=notes") && (strings.Contains(words, "`") || strings.Contains(words, "NOTE")) {
				t.Errorf("%s has a backtick or a placeholder: %s", name, words)
			}
			// A card clips what it cannot hold, so it is measured too.
			if eval[bool](b, `[...document.querySelectorAll("html, .card")].some(e => e.scrollWidth > e.clientWidth)`) {
				t.Errorf("%s is wider than %d pixels", name, width)
			}
			b.screenshot(fmt.Sprintf("%s-%s.png", scheme, name))
		}
	}
}

func (b browser) screenshot(name string) {
	if dir := os.Getenv("OHMEM_SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), png, 0o600)
		}
		if err != nil {
			b.t.Fatal(err)
		}
	}
}
