package page

import (
	"errors"
	"net/http"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
)

// back goes back, and waits for a text, since a page from the browser's cache loads no document.
func (b browser) back(part string) {
	b.t.Helper()
	b.run(`document.body.replaceChildren(); history.back()`)
	b.awaits(part)
}

func TestADraftKeepsItsBaseThroughReloadAndBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	b := d.tab("desk?view=edit")
	b.lacks("unsaved text")
	b.write("mine")
	d.agentSaves("one\nagent\n")
	b.do(chromedp.Reload())
	b.sees("This is your unsaved text from just now.")
	b.editorHolds("one\nmine")

	d.awaitDraft("one\nmine")
	b.click("Things")
	b.sees("You have unsaved text for plan.md")
	b.back("This is your unsaved text")
	b.click("Shout")
	b.sees("The note has changed")

	b.write("!")
	b.do(chromedp.Reload())
	b.sees("The note has changed", "Replace")
	b.editorHolds("one\nmine!")
	d.awaitDraft("one\nmine!")
	if base := d.drafts.Drafts()[0].Action.Params["base"]; base != "1" {
		t.Errorf("the draft is kept with the base %s", base)
	}
	b.click("Replace")
	b.sees("Saved.")
	b.lacks("unsaved text")
	b.click("Edit")
	b.lacks("unsaved text")
}

func TestTwoTabsEachKeepTheirOwnTextAndBase(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.tab("desk?view=edit")
	d.agentSaves("two\n")
	second := d.tab("desk?view=edit")
	first.write("a")
	d.awaitDraft("one\na")
	second.write("b")
	d.awaitDraft("two\nb")

	first.do(chromedp.Reload())
	first.editorHolds("one\na")
	first.holds(`[...document.querySelectorAll("button:not(.cancel)")].every(b => b.formAction.includes("base=1"))`)
	d.awaitDraft("one\na")
	second.do(chromedp.Reload())
	second.editorHolds("two\nb")
	second.click("Save")
	second.sees("Saved.", "You have unsaved text for plan.md")
	d.wantCalls("two\nb")
}

func TestASecondTabOfOneRevisionDoesNotReplaceTheFirstsText(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first, second := d.tab("desk?view=edit"), d.tab("desk?view=edit")
	first.write("long")
	d.awaitDraft("one\nlong")
	second.write("x")
	d.awaitDraft("one\nx")
	second.click("Cancel")
	d.awaitDraft("one\nlong")
	second.click("Get it back")
	second.editorHolds("one\nx")
}

func TestADraftOutlivesThePage(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	b := d.tab("desk?view=edit")
	b.write("kept")
	d.awaitDraft("one\nkept")
	d.stop()
	b.write("?")
	b.awaits("ohmem page is not answering")
	b.do(chromedp.Click(`//button[.="Save"]`))
	b.editorHolds("one\nkept?")

	d.agentSaves("two\n")
	d.start()
	b = d.tab("desk?view=gone")
	b.click("Open it")
	b.sees("plan.md", "This is your unsaved text")
	b.editorHolds("one\nkept")
	b.click("Save")
	b.sees("The note has changed")
	b.click("Cancel")
	b.lacks("unsaved text")
}

func TestEverythingWorksWithoutTheScript(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "a", "b")
	b := newTab(t, d.address)
	b.withoutScript()
	b.open("desk")
	b.lacks("Tick all")
	b.do(chromedp.Click(`//label[.="a"]`))
	b.click("Take")

	// The browser puts typed text back only while the action is the one that it was typed under.
	b.click("Edit")
	b.write("old")
	b.click("Things")
	d.agentSaves("two\n")
	b.back("Shout")
	b.holds(`document.querySelector("textarea").value == "two\n" || document.querySelector(".primary").formAction.includes("base=1")`)

	b.open("desk?view=edit")
	b.write("new")
	d.locked(func() { d.broken = errors.New("the disk is full") })
	b.click("Save")
	b.sees("The disk is full", "Not saved")
	d.locked(func() { d.broken = nil })
	b.open("desk?view=edit")
	b.sees("This is your unsaved text")
	b.click("Save")
	d.wantCalls("b", "two\nnew")
}

func TestWhenADraftIsDropped(t *testing.T) {
	d := newDesk(t)
	post := func(route, nonce, turn, text string, want int, draft string) {
		t.Helper()
		origin := `{"subject": "plan.md", "view": {"page": "desk"}, "action": {"name": "save"}, "form": "` + nonce + `"}`
		fields := url.Values{"_origin": {origin}, "_fresh": {digest("one\n")}, "_nonce": {nonce}, "_turn": {turn}, "text": {text}}
		if status, _ := d.send("desk/"+route, fields); status != want {
			t.Errorf("%s of %q gave %d", route, text, status)
		}
		d.awaitDraft(draft)
	}
	post("_keep", "a", "2", "newer", http.StatusNoContent, "newer")
	post("_keep", "a", "1", "overtaken", http.StatusConflict, "newer")
	post("_cancel", "an untouched tab", "", "one\n", http.StatusOK, "newer")
	post("_keep", "a", "3", "one\r\n", http.StatusResetContent, "")
	post("_keep", "a", "4", "again", http.StatusNoContent, "again")
	post("_cancel", "a", "", "again", http.StatusOK, "")
	post("_keep", "a", "5", "late", http.StatusConflict, "")
	post("save?base=1", "b", "", "saved", http.StatusOK, "")
	post("_keep", "b", "1", "late", http.StatusConflict, "")
}
