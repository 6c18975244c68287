package page

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"ohmem/cmd/internal/builtin/builtintest"
)

// numbered saves n notes, and returns their names.
func numbered(m *builtintest.Machine, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("n%02d.md", i))
	}
	m.SaveAll(names, "text\n")
	return names
}

func wantNotes(t *testing.T, m *builtintest.Machine, want int) {
	t.Helper()
	if got := len(m.Vault.Notes()); got != want {
		t.Fatalf("there are %d notes, want %d", got, want)
	}
}

func TestConfirmDeletesOnlyWhatWasListed(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	names := numbered(m, 50)
	builtintest.Sync(m, other)
	m.Remove(names[:10]...)
	b := browse(t, m)
	b.click("Review held notes")
	b.sees("10 notes deleted or emptied together", "your other machines still have them")
	m.Remove(names[10:]...)
	b.run(`document.activeElement.blur()`)
	b.do(chromedp.MouseEvent("mouseMoved", 0, 0))
	b.poll()
	b.awaits("There are newer changes")
	b.confirm("Confirm deletions")
	b.sees("Released 10 deletions")
	builtintest.Sync(m, other)
	wantNotes(t, other, 40)
}

func TestWhatWillComeBackIsListedAndCanBeUnticked(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	names := numbered(m, 31)
	builtintest.Disagree(m, other, "c.md", "port 1\n", "port 2\n", "port 3\n")
	m.Remove(names[0])
	builtintest.Sync(m, other)
	before, _ := other.Vault.Log("c.md", 0)
	m.Remove(append(names[1:], "c.md", "c.conflict.md")...)
	b := browse(t, m)
	b.lacks("Synced\n")
	b.sees("held notes", "Latest changes", "deleted")
	b.click("Review held notes")
	b.sees("still have 31 of them", "n00.md", "deleted everywhere")
	b.do(chromedp.Click(`//tr[contains(., "n00.md")]//input`))
	b.clickTwice("Bring them back")
	b.sees("Brought back 31 notes", "Nothing is held")
	m.Want("n00.md", builtintest.Missing)

	builtintest.Sync(m, other)
	m.Want("c.md", "port 2\n")
	m.Want("c.conflict.md", "port 3\n")
	other.Want("c.md", "port 3\n")
	if after, _ := other.Vault.Log("c.md", 0); len(after) != len(before) {
		t.Errorf("the other machine's log has grown to %+v", after)
	}
}

func TestAWipeFromAnotherMachineIsShownAndUndoneTogether(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	names := numbered(other, 12)
	builtintest.Sync(other, m)
	b := browse(t, m)
	b.holds(`document.querySelector(".status.good")`)
	other.Remove(names...)
	if _, err := other.Vault.ConfirmDeletes(); err != nil {
		t.Fatal(err)
	}
	builtintest.Sync(other, m)
	b.poll()
	b.awaits("12 notes deleted on desktop")
	b.holds(`!document.querySelector(".status.good")`)
	b.click("Review deleted notes")
	b.click("Bring them back")
	builtintest.Sync(m, other)
	wantNotes(t, other, 12)
}

func TestAWipeOfWhatWasNeverSentDoesNotPromiseThatOthersHaveIt(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Remove(numbered(m, 12)...)
	b := browse(t, m)
	b.click("Held")
	b.sees("No other machine has them")
}

func TestDeletingANoteInConflictSaysThatTheOtherVersionStays(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	builtintest.Disagree(m, other, "a.md", "port 1\n", "port 2\n", "port 3\n")
	b := browse(t, m)
	b.open("memory?view=note&path=a.md")
	b.do(chromedp.Click(b.control("self::summary", "Delete…")))
	b.sees("Only this version is deleted")
	b.click("Delete")
	b.sees("The other one is still here", "port 3")
	b.click("Keep mine")
	builtintest.Sync(m, other)
	other.Want("a.md", builtintest.Missing)
}
