package index

import (
	"fmt"
	"strings"
	"testing"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/search"
	"ohmem/sync"
)

// crowded returns a vault with more notes and trouble than any index has room for.
func crowded(turn plugin.Turn) Vault {
	v := vault(600, func(i int) string { return fmt.Sprintf("folder-%d/%s-%d.md", i%40, strings.Repeat("long", i%9), i) })
	for _, r := range v.Notes[:100] {
		v.Status.Conflicts = append(v.Status.Conflicts, r.Path)
		v.Status.Held = append(v.Status.Held, sync.Held{Path: r.Path, Reason: sync.HoldCredential, Hint: "run `ohmem sync --allow NOTE`"})
		v.Status.Dropped = append(v.Status.Dropped, sync.Dropped{Path: r.Path})
	}
	return v.For(turn)
}

func crowdedNews(turn plugin.Turn) string {
	n := News{Vault: crowded(turn), Suggestions: []search.Hit{{Path: "a.md", Line: 1, Text: strings.Repeat("word ", 40)}}}
	for _, r := range n.Vault.Notes[:8] {
		n.Changes = append(n.Changes, Change{By: r, Path: r.Path, Added: []string{strings.Repeat("new ", 30)}})
	}
	text, _ := RenderNews(n)
	return text
}

func longLink(i int) *plugin.VaultLink {
	return &plugin.VaultLink{Name: fmt.Sprint(strings.Repeat("n", 31), i), Command: "ohmem -C /home/ada/a/long/way/off", ReadOnly: i%2 == 1}
}

var longWarning = []string{strings.Repeat("broken ", 200)}

func TestAnyNumberOfLinksFitsInTheIndex(t *testing.T) {
	for among := 1; among <= 6; among++ {
		var linked string
		for i := range among {
			l := longLink(i)
			l.Among = among
			linked += Render(crowded(plugin.Turn{Link: l}))
		}
		text := WithLinked(Render(crowded(plugin.Turn{Taken: len(linked), Warnings: longWarning})), linked)
		if len(text) > budget || !strings.HasPrefix(text, "# Memory") || strings.Count(text, linkedIndexTitle) != among {
			t.Errorf("%d links take %d bytes:\n%s", among, len(text), text)
		}
	}
}

func TestALinksNewsFitsItsRoomAndNamesItsOwnCommands(t *testing.T) {
	for room := leastNewsRoom; room <= linksNewsBudget; room += 25 {
		l := longLink(room)
		l.NewsRoom = room
		linked := crowdedNews(plugin.Turn{Link: l})
		text := WithLinked(crowdedNews(plugin.Turn{Taken: len(linked), Warnings: longWarning}), linked)
		if len(linked) > room || len(text) > newsBudget || !strings.Contains(linked, l.Command) || strings.Contains(linked, "ohmem sync") {
			t.Errorf("%d bytes of room gave %d, and %d in all:\n%s", room, len(linked), len(text), text)
		}
	}
}

func TestAnEarlierVersionNeitherPassesForALinkNorOverfillsTheIndex(t *testing.T) {
	whole, linked := Render(crowded(plugin.Turn{})), Render(crowded(plugin.Turn{Link: &plugin.VaultLink{Name: "global", Among: 1}}))
	if IsLinked(whole) || !IsLinked(linked) {
		t.Error("a project's index and a link's are not told apart")
	}
	if text := WithLinked(whole, linked); len(text) >= 9820 || !strings.Contains(text, "mounted again") {
		t.Errorf("the index has %d bytes:\n%s", len(text), text)
	}
}
