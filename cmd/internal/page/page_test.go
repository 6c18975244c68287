package page

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ohmem/cmd/internal/builtin/builtintest"
)

func TestSwitchSyncDeleteAndRestore(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	m.Save("plan.md", "# Plan\n\nShip it.\n")
	b := browse(t, m)
	b.sees("Not synced yet")

	b.click("Sync")
	b.sees("Sync is off")
	if !m.Place().Off || !eval[bool](b, `document.querySelector(".primary").disabled`) {
		t.Fatal("sync is still possible")
	}
	b.click("Sync")
	b.click("Sync now")
	b.sees("sent 1 change", "Synced", "Sync activity", "Sending")
	builtintest.Sync(other)
	other.Want("plan.md", "# Plan\n\nShip it.\n")

	b.click("plan.md")
	b.confirm("Delete")
	m.Want("plan.md", builtintest.Missing)
	builtintest.Sync(m, other)
	b.click("History")
	b.click("Backups")
	b.sees("plan.md", "Restore", "The files are in "+filepath.Join(m.Dir, "../backups"))
	b.click("Deleted notes")
	b.click("Restore")
	b.sees("Restored plan.md", "No note has been deleted")
	builtintest.Sync(m, other)
	other.Want("plan.md", "# Plan\n\nShip it.\n")

	m.Save("plan.md", "# Plan\n\nWait.\n")
	b.click("Revisions")
	b.click("plan.md")
	b.sees("Before", "After", "Ship it.", "Wait.")
	b.click("All revisions of this note")
	b.click("Restore")
	m.Want("plan.md", "# Plan\n\nShip it.\n")

	m.SetPlugins(`{"id": "memory", "enabled": false}`)
	b.open("memory")
	b.sees("switched off in plugins.json")
	b.open("")
	if pages := eval[string](b, `document.querySelector(".pages").innerText`); pages != "History" {
		t.Errorf("the pages are %q", pages)
	}
}

func TestEveryWayToResolveAConflict(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	for _, name := range []string{"mine", "theirs", "edited"} {
		builtintest.Disagree(m, other, name+".md", "port 1\r\n", "port 2\r\n", "port 3\r\n")
	}
	builtintest.Disagree(m, other, "merged.md", "- a\n", "- a\n- b\n", "- a\n- c\n")
	b := browse(t, m)
	b.click("Review conflicts")

	b.click("mine.md")
	b.sees("need your choice", "Mine", "laptop", "Theirs", "desktop", "port 2", "port 3")
	other.Save("mine.md", "port 4\r\n")
	builtintest.Sync(other, m)
	b.click("Keep mine")
	b.sees("changed since it was shown", "port 4")
	b.click("Keep mine")
	b.click("theirs.md")
	b.click("Take theirs")
	b.click("merged.md")
	b.sees("What Merge would give", "After the merge", "- b", "- c")
	b.click("Merge")
	b.click("edited.md")
	b.click("Edit")
	b.write("or 3\r")
	other.Save("edited.md", "port 5\r\n")
	builtintest.Sync(other, m)
	b.click("Save and resolve")
	b.sees("changed since they were shown", "port 5")
	b.click("Save and resolve")
	b.sees("Resolved edited.md", "No conflicts")

	builtintest.Sync(m, other)
	other.Want("mine.md", "port 2\r\n")
	other.Want("theirs.md", "port 3\r\n")
	other.Want("merged.md", "- a\n- b\n- c\n")
	other.Want("edited.md", "port 2\r\nor 3\r\n")
}

func TestAMergeOfSomeVersionsSaysThatOthersAreLeft(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	builtintest.DisagreeInPart(m, other, "list.md")
	b := browse(t, m)
	b.click("Review conflicts")
	b.sees("merges in part")
	b.click("list.md")
	b.sees("Some of these merge", "settles 1 of the 2")
	b.click("Merge")
	b.sees("Merged some versions", "need your choice")
}

func TestHeldNotesHaveAWayOut(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	all := []string{"a.md", "b.md", "c.md"}
	for _, name := range all {
		m.Save(name, name)
	}
	builtintest.Sync(m, other)
	m.Remove(all...)
	b := browse(t, m)
	b.click("Review held notes")
	b.click("Bring them back")
	b.sees("Brought back 3 notes", "Nothing is held")
	m.Want("b.md", "b.md")

	m.Remove(all...)
	b.click("Held")
	b.confirm("Confirm deletions")
	const markers = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
	m.Save("markers.md", markers)
	b.click("Held")
	b.sees("markers.md", "conflict markers")
	b.confirm("Allow")
	builtintest.Sync(m, other)
	other.Want("b.md", builtintest.Missing)
	other.Want("markers.md", markers)
}

func TestAllowCoversOnlyWhatWasOnScreen(t *testing.T) {
	t.Parallel()
	m, other := builtintest.Pair(t)
	const markers = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
	m.Save("a.md", markers)
	b := browse(t, m)
	b.click("Held")
	text := markers + "ghp_" + (rand.Text() + rand.Text())[:36] + "\n"
	m.Save("a.md", text)
	if err := m.Vault.MarkShown(m.Vault.Status().Held); err != nil { // as `ohmem status` does, in an agent's shell
		t.Fatal(err)
	}
	b.confirm("Allow")
	b.sees("Nothing was done", "a GitHub token on line 6")
	builtintest.Sync(m, other)
	other.Want("a.md", builtintest.Missing)

	b.click("Held")
	b.sees("git conflict markers on line 1, a GitHub token on line 6")
	b.confirm("Allow")
	builtintest.Sync(m, other)
	other.Want("a.md", text)
}

func TestAFindingThatOnlyAPollHasFetchedDoesNotCountAsShown(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	const markers = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
	m.Save("a.md", markers)
	b := browse(t, m)
	b.click("Held")
	m.Save("a.md", markers+"ghp_"+(rand.Text() + rand.Text())[:36]+"\n")
	b.poll()
	b.awaits("There are newer changes")
	if err := m.Vault.Allow("a.md"); err == nil || !strings.Contains(err.Error(), "a GitHub token") {
		t.Errorf("allowing it from the command line gives %v", err)
	}
}

func TestTheEditorLosesNothing(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	b := browse(t, m)
	for before, after := range map[string]string{
		"\n\nleading &amp; </textarea>\t ": "\n\nleading &amp; </textarea>\t x\n",
		"\xef\xbb\xbfa\r\n":                "\xef\xbb\xbfa\r\nx\r\n",
		"caf\xe9\n":                        "caf\xe9\nx\n",
		"\xff\xfea\x00\r\x00\n\x00":        "\xff\xfea\x00\r\x00\n\x00x\x00\r\x00\n\x00",
	} {
		m.Save("a.md", before)
		b.open("memory?view=edit&path=a.md")
		b.write("x\r")
		b.click("Save")
		m.Want("a.md", after)
	}
	for _, body := range []string{"mixed\r\nends\n", "déjà \xff", "a long text with a \x00"} {
		m.Save("a.md", body)
		b.open("memory?view=edit&path=a.md")
		b.sees("editing here would alter")
		if eval[bool](b, `!!document.querySelector("textarea")`) {
			t.Errorf("%q can be edited", body)
		}
	}

	m.Save("a.md", "one\n")
	b.open("memory?view=edit&path=a.md")
	b.write("typed")
	m.Save("a.md", "one\nnewer\n")
	b.click("Save")
	b.sees("Not saved", "newer", "typed")
	b.editorHolds("one\ntyped")
	m.Want("a.md", "one\nnewer\n")

	m.SetPlugins("{")
	b.click("Replace the newer version")
	b.sees("plugins.json", "Not saved")
	b.editorHolds("one\ntyped")
	m.SetPlugins("[]")
	m.Remove("a.md")
	b.click("Try again")
	b.sees("was deleted while")
	b.click("Create it again")
	m.Want("a.md", "one\ntyped")
}

func TestSearchReadAndEditByKeyboard(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	m.Save("ci/a.md", "# A\n\nThe needle is in [b](../b%20c.md).\n")
	m.Save("b c.md", "hay\n")
	b := browse(t, m)
	tabTo := func(label string) {
		t.Helper()
		for range 30 {
			b.do(chromedp.KeyEvent(kb.Tab))
			if eval[string](b, `document.activeElement.ariaLabel ?? document.activeElement.innerText`) == label {
				return
			}
		}
		t.Fatalf("Tab does not reach %q", label)
	}
	press := func(label string) { t.Helper(); tabTo(label); b.follow(chromedp.KeyEvent(kb.Enter)) }
	press("Notes")
	tabTo("Search names and text")
	b.follow(chromedp.KeyEvent("NEEDLE" + kb.Enter))
	b.sees("1 of 2 notes", "ci/a.md", "The needle is in")
	b.holds(`document.querySelector("mark").innerText == "needle"`)
	press("ci/a.md")
	press("b")
	press("Edit")
	b.write("stack")
	press("Save")
	m.Want("b c.md", "hay\nstack")
}

func TestNotesAndNamesFullOfHTMLStayText(t *testing.T) {
	t.Parallel()
	const name = `<img src=x onerror=alert(1)>"'&#?%20{{.}}` + "\n.md"
	const markup = `<script>document.title="run"</script><iframe src="/"></iframe></textarea></code><img src=x onerror=alert(1)>`
	text := fmt.Sprintf("---\ndescription: %[1]s\n---\n# %[1]s\n\n%[1]s\n\n[a](javascript:alert(1)) ![b](http://127.0.0.1/b.png)\n\n|%[1]s|\n|:-:|\n", markup)
	m, other := builtintest.Pair(t)
	builtintest.Disagree(m, other, name, "base\n", text, markup)
	m.Save("held"+name, "<<<<<<< "+markup+"\na\n=======\nb\n>>>>>>> other\n")
	m.Save("gone"+name, text)
	m.Remove("gone" + name)
	b := browse(t, m)
	console := chromedp.Console(b.ctx)

	path, rev := "&path="+url.QueryEscape(name), m.Vault.Conflicts()[0].Mine.Revision.ID
	for _, ref := range []string{
		"memory", "memory?view=notes", "memory?view=notes&q=" + url.QueryEscape(markup), "memory?view=held", "memory?view=conflicts",
		"memory?view=note" + path, "memory?view=edit" + path, "memory?view=combine" + path,
		"history", "history?view=deleted", "history?view=backups", "history?view=revision&revision=" + string(rev) + path,
		"memory?view=activity", "memory?view=rename" + path, "memory?view=write" + path, "memory?view=conflict" + path,
	} {
		b.open(ref)
		b.sees(strings.Replace(name, "\n", `\u000a`, 1))
		if found := eval[string](b, `document.querySelector("script:not(head > [src$='/assets/page.js']:empty), script ~ script, iframe, main img, [onerror], [style], [href^=javascript]")?.outerHTML ?? ""`); found != "" {
			t.Errorf("%s has %s", ref, found)
		}
	}
	b.click("Take theirs")
	m.Want(name, markup)

	eval[bool](b, `console.log("end"), true`)
	for message, err := range console { // where the browser reports what the policy blocked
		if err != nil || message.Text != "end" {
			t.Errorf("the console has %v, %v", message, err)
		}
		break
	}
}
