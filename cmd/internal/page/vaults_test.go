package page

import (
	"context"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// twoVaults is a machine whose first vault links its second.
type twoVaults []Vault

func (m twoVaults) Vaults() []Vault { return m }

func (m twoVaults) Linked(ctx context.Context, from Vault, t plugin.Target) []LinkedView {
	view, err := m[1].Host.View(ctx, t)
	if err != nil || from.ID == m[1].ID {
		return nil
	}
	return []LinkedView{{ID: m[1].ID, Name: m[1].Name, View: view}}
}

func TestTheCommandsThatAViewQuotesNameItsVault(t *testing.T) {
	sc := screen{Vault: Vault{Command: "ohmem -C '/a <b>'"}}
	if got, want := string(sc.prose("run `ohmem doctor`")), "run <code>ohmem -C &#39;/a &lt;b&gt;&#39; doctor</code>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestANoteOfALinkedVaultIsSavedInThatVault(t *testing.T) {
	t.Parallel()
	own, linked := builtintest.Pair(t)
	linked.Save("oncall.md", "# On call\n")
	machine := twoVaults{
		{ID: "1", Name: "atlas", Dir: "/src/atlas", Host: own.Client, Unsaved: unsaved.In(t.TempDir())},
		{ID: "2", Name: "handbook", Label: "linked as handbook", Host: linked.Client, Unsaved: unsaved.In(t.TempDir())},
	}
	server := httptest.NewServer(newSites(t.Context(), "/", machine[0], machine))
	t.Cleanup(server.Close)
	b := newTab(t, server.URL+"/")
	b.open("memory?view=notes")
	b.sees("There are no notes yet", "Linked vault: handbook")
	b.click("oncall.md")
	b.click("Edit")
	b.write("Carry the pager.")
	b.click("Save")
	if len(own.Vault.Notes()) != 0 {
		t.Errorf("the first vault has %v", own.Vault.Notes())
	}
	if _, body, _ := linked.Vault.Read(t.Context(), "oncall.md", ""); !strings.Contains(string(body), "Carry the pager.") {
		t.Errorf("the linked vault has %q", body)
	}

	eval[bool](b, `document.querySelector(".vaults").open = true`)
	b.follow(chromedp.Click(`//*[@aria-label="Vaults"]/a`))
	if title := eval[string](b, "document.title"); !strings.Contains(title, "atlas") {
		t.Errorf("the switch led to %q", title)
	}
}
