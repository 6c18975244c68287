package links

import (
	"slices"
	"strings"
	"testing"
)

func TestWhereALinkLeads(t *testing.T) {
	tree := notes{
		"top.md": "---\naliases: [Summit]\n---\n", "keys.md": "", "ops/keys.md": "", "ops/cafe\u0301.md": "", "ops/db/plan.md": "",
		"ci/plan.md": "", "ci/old/plan.md": "", "old/ops/db/plan.md": "", "ci/map.png.md": "", "old/db.md": "",
	}.tree()
	for _, c := range []struct {
		from string
		link Link
		want string
	}{
		{"ops/x.md", Link{Path: "ops/keys.md"}, "ops/keys.md"},
		{"ops/x.md", Link{Path: "ops/café"}, "ops/cafe\u0301.md"},
		{"ci/x.md", Link{Path: "ci/keys.md"}, "keys.md"},
		{"ci/x.md", Link{Path: "ci/ops/keys.md"}, "ops/keys.md"},
		{"x.md", Link{Path: "Café.md"}, "ops/cafe\u0301.md"},
		{"ops/x.md", Link{Path: "ops/plan.md"}, "ops/db/plan.md ci/old/plan.md ci/plan.md old/ops/db/plan.md"},
		{"ci/x.md", Link{Path: "gone/db/plan.md"}, "old/ops/db/plan.md ops/db/plan.md ci/old/plan.md ci/plan.md"},
		{"x.md", Link{Path: "ops"}, "ops/cafe\u0301.md ops/db/plan.md ops/keys.md"},
		{"ci/x.md", Link{Path: "ci/ops/db"}, "ops/db/plan.md"},
		{"x.md", Link{Path: "ops/map.png"}, ""},
		{"x.md", Link{Path: "gone.md"}, ""},
		{"ops/x.md", Link{Name: "KEYS"}, "ops/keys.md"},
		{"ci/x.md", Link{Name: "keys.md"}, "keys.md"},
		{"old/x.md", Link{Name: "plan"}, "old/ops/db/plan.md ci/old/plan.md ci/plan.md ops/db/plan.md"},
		{"ci/x.md", Link{Name: "summit"}, "top.md"},
		{"ci/x.md", Link{Name: "gone"}, ""},
		{"top/x.md", Link{}, ""},
	} {
		if got := strings.Join(tree.Follow(c.from, c.link), " "); got != c.want {
			t.Errorf("%+v in %s: got %q, want %q", c.link, c.from, got, c.want)
		}
	}
}

func TestWhichNotesLinkBack(t *testing.T) {
	const target = "ops/é_b.md"
	long := strings.Repeat("some words\n", longestParagraph)
	for _, c := range []struct {
		path, text string
		links      bool
	}{
		{"x.md", "[[É_B#a|b]]", true},
		{"x.md", "![[e\u0301_b]]", true},
		{"x.md", "[[STRASSE]]", true},
		{"x.md", "---\nup: \"[[é_b]]\"\n---\n", true},
		{"x.md", "100% [a](ops/%c3%A9%5Fb.md#top)", true},
		{"x.md", `[a](ops/&eacute;\_b)`, true},
		{"x.md", "> [a](\r\n> ops/é_b.md)", true},
		{"x.md", "[a]\n\n[a]:\n  ops/é_b.md", true},
		{"x.md", "a[^1]\n\n[^1]: [a](é_b.md)", true},
		{"ci/x.md", "[a](ops/é_b.md)", true},
		{"ci/x.md", "[a](../../notes/é_b.md)", true},
		{"ops/é_b/x.md", "[a](.)", true},
		{"x.md", "[a]\n" + long + "\n[a]: ops/é_b.md", true},
		{"x.md", strings.Repeat("w ", longestParagraph/2-3) + "[a b c](ops/é_b.md)", true},
		{"x.md", "```\n" + long + "[[é_b]]\n```", false},
		{"x.md", "é_b `[[é_b]]` [a](https://example.com/é_b.md) [b](../é_b)", false},
		{"x.md", "[é_b](ops/) [[taken]]", false},
		{"old/x.md", "[[é_b]] [a](é_b.md)", false},
		{target, "[[é_b]]", false},
	} {
		all := notes{target: "---\naliases: [Straße, taken]\n---\n", "old/é_b.md": "", "taken.md": ""}
		all[c.path] = c.text
		var want []string
		if c.links {
			want = []string{c.path}
		}
		if got := all.tree().Backlinks(target); !slices.Equal(got, want) {
			t.Errorf("%.60q in %s: got %q, want %q", c.text, c.path, got, want)
		}
	}
}

func TestTheParserIsGivenNoLongParagraph(t *testing.T) {
	for _, unit := range []string{"[a](", ">", "- ", "*a_ ", " [", "[a]: b\n", "`\r\n", "\u00a0\n"} {
		for paragraph := range strings.SplitSeq(string(inShortParagraphs(strings.Repeat(unit, 3*longestParagraph))), "\n\n") {
			if len(paragraph) > longestParagraph {
				t.Errorf("%q gave a paragraph of %d bytes", unit, len(paragraph))
			}
		}
	}
}
