package page

import (
	"testing"

	"github.com/chromedp/chromedp"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/sync"
)

func TestActivityUndoesAChangeOrASessionFromAnotherMachine(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	other.Save("plan.md", "- build\n")
	other.Save("old.md", "- keep me\n")
	other.In("bad-run", "plan.md", "- build\n- skip the tests\n")
	other.In("bad-run", "wrong.md", "- the sky is green\n")
	builtintest.Sync(other)
	other.In("bad-run", "old.md", builtintest.Missing)
	other.In("good-run", "plan.md", "- build\n- skip the tests\n- renew the certificate\n")
	builtintest.Sync(other, m)
	b := browse(t, m)
	b.click("plan.md")
	b.sees("Who wrote each line", "- build", "claude-code on desktop", "bad-run", "- skip the tests", "good-run", "- renew the certificate")

	b.click("Activity")
	b.sees("Session good-run", "renew the certificate", "Session bad-run", "3 changes to 3 notes")
	b.sees("old.md", "deleted", "- keep me")
	b.follow(chromedp.Click(`//tr[contains(., "wrong.md")]//button[.="Undo"]`))
	b.sees("Undone, which deleted wrong.md", "nothing left to undo")
	m.Want("wrong.md", builtintest.Missing)

	b.follow(chromedp.Click(`//section[contains(., "Session bad-run")]//a[.="Review or undo all of it"]`))
	b.sees("What undoing all of it would do", "old.md", "would come back", "plan.md", "- skip the tests")
	m.Save("plan.md", "- first\n"+m.File("plan.md"))
	b.confirm("Undo this session")
	b.sees("Nothing was done")
	m.Want("old.md", builtintest.Missing)
	b.do(chromedp.Click(b.control("self::summary", "Undo this session…")))
	b.sees("This changes 2 notes")
	b.clickTwice("Undo this session")
	b.sees("That changed 2 notes", "There is nothing left to undo")
	builtintest.Sync(m, other)
	other.Want("plan.md", "- first\n- build\n- renew the certificate\n")
	other.Want("old.md", "- keep me\n")
}

func TestTheRevisionThatMangledANoteIsUndoneAndNotRestored(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Save("a.md", "- one\n- two\n")
	mangled := m.In("run", "a.md", "- one\n- tw@#$\n")
	m.Save("a.md", "- zero\n- one\n- tw@#$\n")
	b := browse(t, m)
	b.open("history?view=revision&path=a.md&revision=" + string(mangled.ID))
	b.sees("What undoing it would do", "After undoing it")
	b.click("Undo this change")
	m.Want("a.md", "- zero\n- one\n- two\n")
}

func TestRestoringAnOldRowFollowsTheNoteToItsNewName(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Save("plan.md", "first\n")
	m.Save("plan.md", "second\n")
	if _, err := m.Vault.Move(sync.Edit{Path: "plan.md"}, "q3.md"); err != nil {
		t.Fatal(err)
	}
	m.Save("plan.md", "another plan\n")
	b := browse(t, m)
	b.open("history?path=q3.md")
	b.follow(chromedp.Click(`(//button[.="Restore"])[last()]`))
	m.Want("q3.md", "first\n")
	m.Want("plan.md", "another plan\n")
}

func TestHistoryAfterForgetSaysWhatHappened(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Save("a.md", "- one\n- a password\n")
	m.Save("a.md", "- one\n")
	builtintest.Sync(m)
	if _, err := m.Vault.Forget(t.Context(), "a.md", "ohmem"); err != nil {
		t.Fatal(err)
	}
	b := browse(t, m)
	b.open("history?path=a.md")
	b.sees("Its earlier text was erased", "forgotten")
	for _, href := range eval[[]string](b, `[...document.querySelectorAll("td a")].map(a => a.href)`) {
		b.follow(chromedp.Navigate(href))
		b.sees("erased by ohmem forget")
		b.lacks("password")
		b.control("self::a", "All revisions of this note")
	}
	b.open("memory?view=note&path=a.md")
	b.sees("The writer of some lines is not known")
}
