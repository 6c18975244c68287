package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// A desk is a small plugin with one note and a list of things, served as the page "desk".
type desk struct {
	t       *testing.T
	host    *plugin.Host
	drafts  unsaved.Folder
	address string
	stop    func()

	mu     sync.Mutex
	texts  []string       // of the note, by revision
	things []string       // which "take" removes
	blocks []plugin.Block // of the view "blocks"
	calls  []string
	broken error // fails every action
}

func newDesk(t *testing.T, things ...string) *desk {
	d := &desk{t: t, drafts: unsaved.In(t.TempDir()), texts: []string{"one\n"}, things: things}
	page := plugin.Page{ID: "desk", Title: "Desk", View: d.view, Actions: map[string]plugin.Handler{
		"save": d.handler(d.save), "take": d.handler(d.take),
	}}
	d.host = plugin.NewHost([]plugin.Plugin{{Pages: []plugin.Page{page}}}, func(string) (bool, error) { return true, nil })
	d.start()
	return d
}

func (d *desk) start() { d.address, _, d.stop = serveHost(d.t, plugin.NewClient(d), d.drafts) }

func (d *desk) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d.host.Handler().ServeHTTP(w, r)
	return w.Result(), nil
}

func (d *desk) tab(ref string) browser {
	b := newTab(d.t, d.address)
	b.open(ref)
	return b
}

func (d *desk) locked(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

func deskView(name string) plugin.Target { return plugin.Target{Page: "desk"}.With("view", name) }

func (d *desk) view(_ context.Context, p plugin.Params) (plugin.View, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	v := plugin.View{Title: "Desk", Menu: []plugin.Link{{Label: "Things", To: plugin.Target{Page: "desk"}, Count: len(d.things)}, {Label: "Edit", To: deskView("edit")}}}
	switch p["view"] {
	case "":
		v.Blocks = d.list()
	case "edit":
		base, _ := strconv.Atoi(p["base"])
		base = cmp.Or(base, len(d.texts))
		v.Blocks, v.At = d.editor(base, d.texts[base-1], "Save"), new(deskView("edit").With("base", strconv.Itoa(base)))
	case "blocks":
		v.Blocks = d.blocks
	case "moved":
		v.At = new(deskView("blocks"))
	case "circle":
		v.At = new(deskView("circle").With("n", p["n"]+"x"))
	default:
		return v, &plugin.Error{Message: "the desk has no <such> view", Next: "run `ohmem doctor`"}
	}
	return v, nil
}

func (d *desk) list() []plugin.Block {
	table, all := &plugin.Table{Columns: []string{"Thing"}}, plugin.Params{"items": strings.Join(d.things, " ")}
	for _, thing := range d.things {
		table.Rows = append(table.Rows, []plugin.Cell{{Text: thing, Item: thing}})
	}
	return []plugin.Block{{Status: &plugin.Status{Label: "All is well", Tone: plugin.Good}}, {Table: table, Actions: []plugin.Action{
		{Label: "Take", Name: "take", Params: all}, {Label: "Burn", Name: "take", Params: all, Confirm: "They go for good."},
	}}}
}

func (d *desk) editor(revision int, text, label string) []plugin.Block {
	base := plugin.Target{}.With("base", strconv.Itoa(revision))
	return []plugin.Block{{Editor: &plugin.Editor{
		Label: "Text", Text: text, Subject: "plan.md", Cancel: plugin.Target{Page: "desk"},
		Save:   plugin.Action{Label: label, Name: "save", Params: base.Params},
		Others: []plugin.Action{{Label: "Shout", Name: "save", Params: base.With("loud", "true").Params}},
	}}}
}

func (d *desk) handler(do func(plugin.Params) plugin.Outcome) plugin.Handler {
	return func(ctx context.Context, p plugin.Params) (plugin.Outcome, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if err := errors.Join(d.broken, ctx.Err()); err != nil {
			return plugin.Outcome{}, err
		}
		d.calls = append(d.calls, p["items"]+p["value"]+p["text"])
		return do(p), nil
	}
}

func (d *desk) save(p plugin.Params) plugin.Outcome {
	if p["base"] != strconv.Itoa(len(d.texts)) {
		return plugin.Outcome{Message: "The note has changed.", Tone: plugin.Warning, View: &plugin.View{Title: "Refused", Blocks: d.editor(len(d.texts), p["text"], "Replace")}}
	}
	if p["loud"] == "true" {
		p["text"] = strings.ToUpper(p["text"])
	}
	d.texts = append(d.texts, p["text"])
	return plugin.Outcome{Message: "Saved.", Next: &plugin.Target{Page: "desk"}}
}

func (d *desk) take(p plugin.Params) plugin.Outcome {
	items := strings.Fields(p["items"])
	d.things = slices.DeleteFunc(d.things, func(thing string) bool { return slices.Contains(items, thing) })
	return plugin.Outcome{Message: fmt.Sprintf("Took %d.", len(items)), Hint: "run `ohmem sync` to send <them>"}
}

// wantCalls checks the items or the text of every action that has run.
func (d *desk) wantCalls(want ...string) {
	d.t.Helper()
	d.locked(func() {
		if !slices.Equal(d.calls, want) {
			d.t.Errorf("the calls were %q, want %q", d.calls, want)
		}
	})
}

func (d *desk) agentSaves(text string) { d.locked(func() { d.texts = append(d.texts, text) }) }

// awaitDraft waits until the newest draft has a text, or with "" until there is none.
func (d *desk) awaitDraft(text string) {
	d.t.Helper()
	await(d.t, "the draft "+strconv.Quote(text), func() bool {
		all := d.drafts.Drafts()
		return len(all) == 0 && text == "" || len(all) > 0 && all[0].Text == text
	})
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// awaits waits for a text, also while one page gives way to the next.
func (b browser) awaits(part string) {
	b.t.Helper()
	await(b.t, strconv.Quote(part), func() bool {
		text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? document.body.innerText : ""`))
		return strings.Contains(text, part)
	})
}

func (b browser) lacks(part string) {
	b.t.Helper()
	if text := b.text(); strings.Contains(text, part) {
		b.t.Fatalf("%q is in:\n%s", part, text)
	}
}

func (b browser) holds(condition string) {
	b.t.Helper()
	if !eval[bool](b, "!!("+condition+")") {
		b.t.Fatalf("%s is false with:\n%s", condition, b.text())
	}
}

func (b browser) run(script string) { b.t.Helper(); eval[bool](b, "{"+script+"}; true") }
