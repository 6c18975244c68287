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

func TestAnyNumberOfLinksFitsBesideTheProject(t *testing.T) {
	for limit, render := range map[int]func(plugin.Turn) string{
		budget: func(turn plugin.Turn) string { return Render(crowded(turn)) }, newsBudget: crowdedNews,
	} {
		for among := 1; among <= 6; among++ {
			var names, texts []string
			for i := range among {
				names = append(names, fmt.Sprint(strings.Repeat("n", 31), i))
				texts = append(texts, render(plugin.Turn{Link: &plugin.VaultLink{Name: names[i], Command: "ohmem -C /a/long/way/off", Among: among}}))
			}
			linked := JoinLinked(texts)
			text := WithLinked(render(plugin.Turn{Taken: len(linked), Warnings: []string{strings.Repeat("broken ", 200)}}), linked)
			if len(text) > limit || !strings.HasPrefix(text, "# Memory") {
				t.Errorf("%d links take %d bytes of %d:\n%s", among, len(text), limit, text)
			}
			for _, name := range names {
				if !strings.Contains(text, "vault: "+name) {
					t.Errorf("among %d links, %s is missing from:\n%s", among, name, text)
				}
			}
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
