package note

import (
	"strings"
	"testing"
)

func TestASummaryTellsMoreThanThePath(t *testing.T) {
	const fact = "Staging listens on port 8443."
	for _, c := range []struct{ name, path, text, want string }{
		{"a summary field", "a.md", "---\ntitle: No\nsummary: Where **staging** runs\n---\n", "Where staging runs"},
		{"a title field", "a.md", "---\ntitle: \"Rotating the signing keys\"\n---\n## Steps\n" + fact, "Rotating the signing keys"},
		{"TOML", "a.md", "+++\ntitle = 'No'\ndescription = \"\"\"\nOne\ntwo\"\"\"\n+++\n", "One two"},
		{"a short title", "a.md", "# Ports\n\n" + fact, "Ports: " + fact},
		{"a question", "a.md", "# Which port?\n\n" + fact, "Which port? " + fact},
		{"a title that starts the sentence", "a.md", "# Staging\n\n" + fact, fact},
		{"the file's name", "ops/testdriven-ports.md", "# Ops: Test-Driven Port\n" + fact, fact},
		{"the file's name and nothing else", "ports.md", "# Ports\n", "Ports"},
		{"a date", "daily/2026-03-10.md", "# Tuesday, March 10th 2026\n## Notes\n- [ ] " + fact, fact},
		{"empty headings", "a.md", "# Overview\n## Summary\n" + fact, fact},
		{"a later section", "a.md", fact + "\n\n## Other things to know\n", fact},
		{"a wrapped sentence", "a.md", "Deploys wait for the lock, e.g. CI's, in\nv1.2 and later. Then more.\n", "Deploys wait for the lock, e.g. CI's, in v1.2 and later."},
		{"a wrapped item", "a.md", "- Staging listens on\n  port 8443.\n- No\n", fact},
		{"a list that ends the sentence", "a.md", "Before each release, always:\n\n1. Tag it.\n2. Sign it\n\nNo\n", "Before each release, always: Tag it; Sign it"},
		{"fields", "a.md", "**Date**: today\n**Source:** a long talk with the team\nup:: [[Home]]\nTags: a, b, c\n**Statement**: Staging listens on port 8443.\n**Why**: no", fact},
		{"prose under a field", "a.md", "Date: 2026-03-10\n" + fact, fact},
		{"tags and navigation", "a.md", "#ops #to/do\n\n[[Home page]] | [[All the servers]]\n\n![[map.png]]\n\n" + fact, fact},
		{"a daily note", "2026-03-10.md", "---\ntags:\n  - daily\n---\n<< [[2026-03-09|Yesterday]] | [[2026-03-11|Tomorrow]] >>\n<center><h1>March 10</h1></center>\n" +
			"## 📝 Notes\n{: .wide }\n```dataview\nlist all the notes\n```\n" + fact, fact},
		{"badges", "a.md", "[![The build is good](b.svg)](ci)\n<p align=\"center\"><img src=\"a.png\"></p>\n\n" + fact, fact},
		{"comments", "a.md", "<!-- do not\n\nedit this by hand -->\n%% nor this one here %%\nStaging listens <!-- no --> on port 8443.", fact},
		{"a callout", "a.md", "> [!warning]- Read this one first\n> Staging *listens* on ==port 8443==. ^a1b2c3\n", fact},
		{"links", "a.md", "See [[ops/a|the plan]], [[Ports]] &amp; <b>[this](a_(b).md)</b>[^1] ~~not~~ _at all_.", "See the plan, Ports & this at all."},
		{"what only looks like markup", "a.md", "Delete __pycache__, *.pyc, a/**/b and `**x** <b>` in <dir> if a[i][j] * 2 == b_c_d", "Delete __pycache__, *.pyc, a/**/b and **x** <b> in <dir> if a[i][j] * 2 == b_c_d"},
		{"only links", "a.md", "# Index\n- [[Ports]]\n- [Keys](keys.md)\n", "Ports; Keys"},
		{"only a table", "a.md", "| Host | Port |\n|--|--|\n| staging | 1 |\n| live | 2 |\n", "staging; live"},
		{"Japanese", "メモ.md", "# メモ\n\nリリースの前に必ず署名を確認する。次の文。\n", "メモ: リリースの前に必ず署名を確認する。"},
		{"a long sentence", "a.md", strings.Repeat("longer ", 40), strings.Repeat("longer ", 21) + "longer…"},
	} {
		for form, body := range map[string]string{"LF": c.text, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			if got := Summary(c.path, []byte(body)); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", c.name, form, got, c.want)
			}
		}
	}
}

func TestACredentialThatMarkupSplitIsMasked(t *testing.T) {
	half := "q7Zr2LxV9kTb4NwY8c"
	if got := Summary("a.md", []byte("The token is ghp_"+half+"<b>Hd3Fm6Js1Pa5Ge0UoR</b>")); strings.Contains(got, half) {
		t.Errorf("got %q", got)
	}
}
