package page

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/unsaved"
	"ohmem/sync"
)

func (b browser) withoutScript() {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		b.t.Fatal(err)
	}
}

// clickTwice sends a button's form twice, as a double click does where no script stops the second.
func (b browser) clickTwice(label string) {
	b.t.Helper()
	b.run(`const button = document.evaluate(` + "`" + b.control("self::button", label) + "`" + `, document).iterateNext();
		const xhr = new XMLHttpRequest();
		xhr.open("POST", button.hasAttribute("formaction") ? button.formAction : button.form.action, false);
		xhr.send(new URLSearchParams(new FormData(button.form, button)))`)
	b.click(label)
}

// fill replaces what a field holds.
func (b browser) fill(value string) {
	b.t.Helper()
	b.run(`const input = document.querySelector("input[name=value]"); input.focus(); input.select()`)
	b.do(chromedp.KeyEvent(value))
}

func TestBackAndSaveOffersAMergeWithAnAgentsLine(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(browser){"script": func(browser) {}, "no script": browser.withoutScript} {
		t.Run(name, func(t *testing.T) {
			m, other := builtintest.Pair(t)
			m.Save("a.md", "- one\r\n")
			builtintest.Sync(m, other)
			b := browse(t, m)
			prepare(b)
			b.open("memory?view=edit&path=a.md")
			b.write("- typed\r")
			b.click("Notes")
			other.Save("a.md", "- first\r\n- one\r\n")
			builtintest.Sync(other, m)
			b.back("Cancel")
			b.editorHolds("- one\n- typed\n")
			b.run(`document.querySelector(".editor .primary").click()`) // the driver loses track of a page that comes out of the browser's cache
			b.awaits("Not saved")
			b.sees("Not saved", "The note now", "Your text", "- first", "- typed", "After the merge", "Replace the newer version")
			m.Want("a.md", "- first\r\n- one\r\n")

			m.Save("a.md", "- first\r\n- second\r\n- one\r\n")
			b.click("Save the merge")
			b.sees("Not saved", "- second")
			refusal := eval[string](b, "location.href")
			b.click("Save the merge")
			b.sees("Saved.", "Not sent yet: 1 change", "Sync now")
			m.Want("a.md", "- first\r\n- second\r\n- one\r\n- typed\r\n")
			b.lacks("unsaved text")
			b.follow(chromedp.Navigate(refusal))
			b.click("Save the merge")
			b.sees("has your changes already")
			m.Want("a.md", "- first\r\n- second\r\n- one\r\n- typed\r\n")
		})
	}
}

func TestTypedTextOutlivesAReloadAndARestartAndASecondTabCannotOverwriteIt(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Save("a.md", "- one\n")
	drafts := unsaved.In(t.TempDir())
	address, _, stop := serveHost(t, m.Client, drafts)
	b := newTab(t, address)
	b.open("memory?view=edit&path=a.md")
	b.write("- typed\r")
	b.do(chromedp.Reload())
	b.editorHolds("- one\n- typed\n")
	await(t, "the draft", func() bool { return len(drafts.Drafts()) == 1 && drafts.Drafts()[0].Text == "- one\n- typed\n" })
	stop()

	b.address, _, _ = serveHost(t, m.Client, drafts)
	b.open("")
	b.click("Open it")
	b.editorHolds("- one\n- typed\n")
	second := newTab(t, b.address)
	second.open("memory?view=note&path=a.md")
	b.clickTwice("Save")
	b.sees("Saved.")
	second.confirm("Delete")
	second.sees("Nothing was done", "typed")
	second.do(chromedp.Click(second.control("self::summary", "Delete…")))
	second.clickTwice("Delete")
	second.sees("Deleted a.md")
	if log, _ := m.Vault.Log("", 0); len(log) != 3 {
		t.Errorf("the log is %+v", log)
	}
}

func TestAnEditFollowsItsNoteThroughARename(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Save("plan.md", "- one\n")
	b := browse(t, m)
	b.open("memory?view=edit&path=plan.md")
	b.write("- typed\r")
	if _, err := m.Vault.Move(sync.Edit{Path: "plan.md"}, "q3.md"); err != nil {
		t.Fatal(err)
	}
	m.Save("plan.md", "- another plan\n")
	b.click("Save")
	b.sees("renamed to q3.md")
	b.click("Save as q3.md")
	m.Want("q3.md", "- one\n- typed\n")
	m.Want("plan.md", "- another plan\n")
}

func TestTheEditorOfAConflictOffersAMergeWithALineThatAnAgentAdds(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	builtintest.Disagree(m, other, "a.md", "port 1\n", "port 2\n", "port 3\n")
	b := browse(t, m)
	b.open("memory?view=combine&path=a.md")
	b.write("\rtyped\r")
	m.Save("a.md", "# By an agent\n\nport 2\n")
	b.click("Save and resolve")
	b.click("Save the merge")
	b.sees("In conflict")
	m.Want("a.md", "# By an agent\n\nport 2\n\ntyped\n")
}

func TestNewNoteAndRename(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Save("index.md", "See [[deploy]].\n")
	b := browse(t, m)
	b.click("Notes")
	b.click("New note")
	for name, refusal := range map[string]string{"index": "already a note named index.md", "../out": "cannot be the name", ".hidden": "start with a dot", "index.md/x": "in its path is a file"} {
		b.fill(name)
		b.click("Continue")
		b.sees(refusal)
	}
	b.fill("ops/deploy")
	b.click("Continue")
	b.write("# Deploying\r")
	b.click("Save")
	m.Want("ops/deploy.md", "# Deploying\n")
	b.sees("Notes that link here", "index.md", "Who wrote each line", "ohmem page on laptop")

	b.click("Rename")
	b.fill("release.md")
	b.clickTwice("Rename")
	b.sees("Renamed ops/deploy.md to release.md", "This broke links in 1 note: index.md")
	m.Want("release.md", "# Deploying\n")
	b.open("memory?view=note&path=ops/deploy.md")
	b.click("Open release.md")
}

func TestLinksLeadToTheirNotesAndHeadings(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Save("docs/a-note.md", "# A note\n")
	m.Save("t.md", "# T\n\n## Part\n")
	m.Save("far/away.md", "# Away\n")
	m.Save("index.md", "[[a-note]], [part](t.md#part), [us](#über-uns), [moved](away.md), [[missing]], a claim[^1].\n\n## Über uns\n\n[^1]: The source.\n")
	b := browse(t, m)
	for label, want := range map[string][2]string{
		"a-note": {"docs/a-note.md", ""}, "part": {"t.md", "Part"}, "us": {"index.md", "Über uns"},
		"moved": {"far/away.md", ""}, "1": {"index.md", "The source."}, "missing": {"missing.md", ""},
	} {
		b.open("memory?view=note&path=index.md")
		b.do(chromedp.Click(b.control("self::a", label)))
		await(t, label, func() bool {
			there, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.querySelector("h1").innerText == "`+want[0]+
				`" && (document.querySelector(":target")?.innerText ?? "").trim().startsWith("`+want[1]+`")`))
			return there
		})
	}
	b.open("memory?view=note&path=missing.md")
	b.click("Create it")
	b.holds(`document.querySelector("input[name=value]").value == "missing.md"`)
}
