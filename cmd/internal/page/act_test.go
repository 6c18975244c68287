package page

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/plugin"
)

// send makes a request as the page's own forms do, or with no fields a GET, and follows its redirects.
func (d *desk) send(ref string, fields url.Values) (status int, text string) {
	req, _ := http.NewRequestWithContext(d.t.Context(), http.MethodGet, d.address+ref, strings.NewReader(fields.Encode()))
	if fields != nil {
		req.Method = http.MethodPost
		req.Header = http.Header{"Origin": {"http://" + req.Host}, "Content-Type": {"application/x-www-form-urlencoded"}}
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		d.t.Error(err)
		return 0, ""
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body)
}

func (d *desk) wantAnswer(ref string, fields url.Values, want int, parts ...string) {
	d.t.Helper()
	status, text := d.send(ref, fields)
	builtintest.Contains(d.t, text, parts...)
	if status != want || strings.Contains(text, "`") || want != http.StatusOK && strings.Contains(text, http.StatusText(want)) {
		d.t.Errorf("%s gave %d and:\n%s", ref, status, text)
	}
}

func TestAnActionAppliesToTheTickedRowsThatWereShown(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "a", "b", "c", "d")
	b := d.tab("desk")
	b.do(chromedp.Click(`//label[.="Tick all or none"]`))
	b.click("Take")
	b.sees("Nothing is ticked")

	d.locked(func() { d.things = d.things[1:] })
	b.click("Take")
	b.sees("Nothing was done, because this has changed")

	d.locked(func() { d.things = append(d.things, "unseen") })
	b.do(chromedp.Click(`//label[.="c"]`), chromedp.KeyEvent(kb.Enter))
	b.holds(`document.querySelector(".all input").indeterminate`)
	b.confirm("Burn")
	b.sees("Took 2.", "Run ohmem sync to send <them>", "c", "unseen")
	d.wantCalls("b d")
}

func TestThousandsOfItemsStayOutOfTheAddress(t *testing.T) {
	things := make([]string, 2000)
	for i := range things {
		things[i] = fmt.Sprintf("%064d", i)
	}
	all := strings.Join(things, " ")
	d := newDesk(t, things...)
	d.wantAnswer("desk", nil, http.StatusOK, `desk/take?_view=" form=`)
	// The last has no box, as when it is on another screen of the table.
	fields := url.Values{"_items": {all}, "_boxes": {strings.Join(things[:1999], " ")}, "_ticked": things[1:1999]}
	d.wantAnswer("desk/take?_view=", fields, http.StatusOK, "Took 1999.")
}

func TestADoubleClickIsOneClick(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.locked(func() { d.blocks = []plugin.Block{{Actions: []plugin.Action{{Label: "Take", Name: "take"}}}} })
	b := d.tab("desk?view=blocks")
	centre := `(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector("main button").getBoundingClientRect())`
	at := eval[[2]float64](b, centre)
	b.do(chromedp.MouseClickXY(at[0], at[1]), chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	b.awaits("Took 0.")

	// When the first click is answered quickly, the second finds a button of the next page.
	b.run(`addEventListener("submit", () => window.submitted = true)`)
	at = eval[[2]float64](b, centre)
	b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	b.holds(`document.activeElement.matches("button") && !window.submitted`)
	d.wantCalls("")
}

func TestARepeatedFormRunsOnceAndIsAnsweredAlike(t *testing.T) {
	d := newDesk(t)
	var repeats sync.WaitGroup
	for range 4 {
		repeats.Go(func() {
			if _, text := d.send("desk/save?base=1", url.Values{"_nonce": {"n"}, "text": {"two"}}); !strings.Contains(text, "Saved.") {
				t.Errorf("a repeat was told:\n%s", text)
			}
		})
	}
	repeats.Wait()
	d.wantAnswer("desk/save?base=1", url.Values{"_nonce": {"n"}, "text": {"other"}}, http.StatusOK, "The note has changed.")
	d.wantCalls("two", "other")
}

func TestAnActionOutlivesItsRequest(t *testing.T) {
	d := newDesk(t)
	aborted, abort := context.WithCancel(t.Context())
	abort()
	site := newSites(t.Context(), "/", Vault{Host: plugin.NewClient(d), Unsaved: d.drafts}, nil)
	site.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(aborted, http.MethodPost, "/desk/take?items=a", nil))
	d.wantCalls("a")
}

func TestAFieldKeepsItsValueAfterAFailure(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.locked(func() {
		d.broken = errors.New("the name is taken")
		d.blocks = []plugin.Block{{Field: &plugin.Field{Label: "New name", Submit: plugin.Action{Label: "Rename", Name: "take"}}}}
	})
	b := d.tab("desk?view=blocks")
	b.do(chromedp.Focus(`//input[@name="value"]`))
	b.follow(chromedp.KeyEvent("a&b" + kb.Enter))
	b.do(chromedp.Reload())
	b.sees("The name is taken", "New name")
	d.locked(func() { d.broken = nil })
	b.click("Rename")
	d.wantCalls("a&b")

	d.locked(func() { d.broken = errors.New("the disk is full") })
	d.wantAnswer("desk/take", url.Values{"value": {"typed"}}, http.StatusOK, "The disk is full", `value="typed"`, "Try again")
}

func TestAViewIsShownAtItsProperAddress(t *testing.T) {
	d := newDesk(t)
	d.wantAnswer("desk/take", url.Values{"_back": {"desk?view=moved"}}, http.StatusOK, "Took 0.", `desk?view=blocks"`)
	d.wantAnswer("desk?view=circle", nil, http.StatusOK, "<h1>Desk</h1>")
	d.wantAnswer("desk?view=edit&_screen=gone&_unsaved=gone", nil, http.StatusOK, "<textarea")
}

func TestFailuresAreSaidInPlainWords(t *testing.T) {
	d := newDesk(t)
	d.wantAnswer("desk?view=odd", nil, http.StatusInternalServerError, "The desk has no &lt;such&gt; view", "Run <code>ohmem doctor</code>")
	for _, ref := range []string{"a/b/c", "assets/none.css", "assets/"} {
		d.wantAnswer(ref, nil, http.StatusNotFound, "Desk", "There is nothing at this address", "Go to the first page")
	}
	long := url.Values{"text": {strings.Repeat("x", plugin.MaxRequest)}}
	d.wantAnswer("desk/save", long, http.StatusOK, "This text is too long to send: the limit is 8 MiB")
	d.wantCalls()
}
