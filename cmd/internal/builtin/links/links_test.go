package links

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

type notes map[string]string

func (n notes) tree() Tree {
	return Tree{slices.Sorted(maps.Keys(n)), []string{"ops/map.png"}, func(path string) string { return n[path] }}
}

func TestFindingANoteByName(t *testing.T) {
	tree := notes{
		"ops/Ports.md": "", "keys.md": "", "ops/keys.md": "", "old/ops/keys.md": "", "cafe\u0301.md": "", "v1.2.MD": "",
		"a.md": "---\nname: Deploy\ntitle: deploy\naliases: [ports, CI/CD, twice]\n---\n# Heading\n",
		"b.md": "+++\ntitle = 'Twice'\n+++\n",
	}.tree()
	for text, want := range map[string]string{
		"[[ports]]": "ops/Ports.md", "![[ PORTS.md#a|b ]]": "ops/Ports.md", `[[ports\|b#c]]`: "ops/Ports.md",
		"[[keys]]": "keys.md old/ops/keys.md ops/keys.md", "[[ops/keys]]": "ops/keys.md", "[[/keys]]": "keys.md",
		"[[CAFÉ]]": "cafe\u0301.md", "[[v1.2]]": "v1.2.MD", "[[deploy]]": "a.md", "[[ci/cd]]": "a.md", "[[twice]]": "a.md b.md",
		"[[heading]]": "", "[[ps/keys]]": "", "[[../keys]]": "", "[[#a]]": "",
	} {
		w, ok := ParseWiki(text)
		if got := strings.Join(NewNames(tree.Notes, tree.Text).Find(w.Name), " "); !ok || got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if _, ok := ParseWiki("[[a]].md"); ok {
		t.Error("a note's path was taken for a link")
	}
}

func TestWhichLinksAMoveBreaks(t *testing.T) {
	rename, refile, folder := Move{"ops/é b.md", "ops/c.md"}, Move{"ops/é b.md", "é b.md"}, Move{"ops", "run/ops2"}
	for _, c := range []struct {
		move       Move
		path, text string
		broken     bool
	}{
		{rename, "x.md", "[a](ops/%C3%A9%20b.md#top)", true},
		{rename, "x.md", "[a](<./ops/e\u0301 b.md> 'title')", true},
		{rename, "ops/x.md", "[a][1]\n\n[1]: é%20b", true},
		{rename, "ci/x.md", "[a](../ops/é%20b.md)", true},
		{rename, "ci/x.md", "[a](/ops/é%20b.md)", true},
		{rename, "ci/x.md", "[a](ops/é%20b.md)", true},
		{rename, "x.md", "| [[É B\\|label]] |", true},
		{rename, "x.md", "---\nup: \"[[é b]]\"\n---\n", true},
		{rename, "x.md", "[[Alias]] [a](ops/) [b](gone.md) [[gone]] [c](https://example.com/ops/é%20b.md)", false},
		{rename, "x.md", "`[[é b]]` `[a](ops/é%20b.md)`\n\n```\n[[é b]]\n```\n\n    [[é b]]\n", false},
		{rename, "ops/é b.md", "[a](#top) [[#top]] [b](../top.md) ![c](map.png)", false},
		{refile, "x.md", "[[é b]]", false},
		{refile, "x.md", "[[ops/é b]]", true},
		{refile, "ops/é b.md", "[a](../top.md)", true},
		{refile, "ops/é b.md", "[a](../../../README.md)", true},
		{refile, "ops/é b.md", "[a](gone.md) [[top]]", false},
		{Move{"top.md", "ci/é b.md"}, "x.md", "[[é b]]", true},
		{folder, "ops/x.md", "[a](é%20b.md) [[é b]] [[./é b]] [b](.)", false},
		{folder, "ops/x.md", "![a](map.png)", true},
		{folder, "ops/x.md", "[a](../top.md)", true},
		{folder, "x.md", "[a](ops/)", true},
		{folder, "x.md", "![a](ops/map.png)", false},
		{Move{"ops", "run"}, "ops/x.md", "[a](../top.md) [b](../../../README.md)", false},
	} {
		all := notes{"ops/é b.md": "---\naliases: alias\n---\n", "top.md": ""}
		all[c.path] = c.text
		var want []string
		if c.broken {
			want = []string{c.move.Apply(c.path)}
		}
		if got := all.tree().Broken(c.move); !slices.Equal(got, want) {
			t.Errorf("%v with %q in %s: got %q, want %q", c.move, c.text, c.path, got, want)
		}
	}
}
