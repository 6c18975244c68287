package page

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ohmem/cmd/internal/plugin"
)

func renderedNote(t *testing.T, source string) string {
	t.Helper()
	got, err := markdown(plugin.Document{Markdown: source, Path: "dir/n.md", Links: &plugin.Target{Page: "p"}}, plugin.Target.Ref)
	if err != nil {
		t.Fatal(err)
	}
	return string(got)
}

// readableLinks gives each link as label(address), decoded, and without the start that links to notes share.
func readableLinks(rendered string) string {
	rendered = regexp.MustCompile(`<a href="([^"]*)"[^>]*>(.*?)</a>`).ReplaceAllString(rendered, "$2($1)")
	rendered, _ = url.QueryUnescape(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(rendered, "")))
	return strings.TrimSpace(strings.ReplaceAll(rendered, "p?from=dir/n.md&", ""))
}

func attributeValues(rendered, start string) (values []string) {
	for _, match := range regexp.MustCompile(start+`([^"]*)"`).FindAllStringSubmatch(rendered, -1) {
		value, _ := url.PathUnescape(match[1])
		values = append(values, value)
	}
	return values
}

func TestWhereLinksLead(t *testing.T) {
	for source, want := range map[string]string{
		"[[a-note]] ![[b]]":                   "a-note(name=a-note) b(name=b)",
		"[[ ops/a_b_ | the *label* ]]":        "the *label*(name=ops/a_b_)",
		"[[t#Über uns]] [[t#A#B|b]]":          "t#Über uns(name=t#über-uns) b(name=t#b)",
		"[[#Heading]]":                        "Heading(#heading)",
		"| h |\n|-|\n| [[a\\|b]] |":           "h\n\n\n\n\nb(name=a)",
		"- [ ] [[x]]":                         "x(name=x)",
		"`[[a]]` [[b `c]]`\n\n    [[d]]":      "[[a]] [[b c]]\n[[d]]",
		"```\n[[a]]\n```":                     "[[a]]",
		`[[]] [[ ]] [[#]] [[a] \[[b]] [[c`:    "[[]] [[ ]] [[#]] [[a] [[b]] [[c",
		"[[1]](https://h) [[a]](an aside)":    "[1](https://h) a(name=a)(an aside)",
		"[see *[[a]]*](https://h)":            "see a(https://h)",
		"[a](t.md#part) [b](..b.md)":          "a(path=dir/t.md#part) b(path=dir/..b.md)",
		"[a](/ops/t.md) [b](../..b.md)":       "a(path=ops/t.md) b(path=..b.md)",
		"[a](../../docs/t.md#B) [b](../../t)": "a(name=t.md#b) b",
		"[a](https://h/t.md#Part)":            "a(https://h/t.md#Part)",
	} {
		if got := readableLinks(renderedNote(t, source)); got != want {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
}

func TestAWikiLinkCarriesNoMarkup(t *testing.T) {
	got := renderedNote(t, `[[javascript:x"><b>#"><i>|<script>]]`)
	want := `<p><a href="p?from=dir%2Fn.md&amp;name=javascript%3Ax%22%3E%3Cb%3E#i" rel="noreferrer">&lt;script&gt;</a></p>` + "\n"
	if got != want {
		t.Errorf("got %q", got)
	}
}

func TestAWikiLinkWithNowhereToLeadStaysAsWritten(t *testing.T) {
	got, err := markdown(plugin.Document{Markdown: "[[a|b]] [[#c]]"}, plugin.Target.Ref)
	if got := readableLinks(string(got)); err != nil || got != "[[a|b]] c(#c)" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHeadingsAreNamedAsOnGitHub(t *testing.T) {
	for source, want := range map[string]string{
		"# Über uns\n# 部署 手順\n# U\u0308ber uns":          "über-uns 部署-手順 über-uns-1",
		"# a\n# a-1\n# a\n# a\n# a-1":                    "a a-1 a-2 a-3 a-1-1",
		"# *Q* &amp; `a_b`: [v1.2](https://h)? [[n|No]]": "q--a_b-v12-no",
		"two\nlines\n===\n# ⚠️ Care\n# ???":              "two-lines -care",
		"# \\_content\n# `__content`\n# fn:1":            "content content-1 fn1",
	} {
		if got := strings.Join(attributeValues(renderedNote(t, source), ` id="`), " "); got != want {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
}

func TestEverySpellingOfAHeadingReachesIt(t *testing.T) {
	for _, link := range []string{
		"[a](#über-uns)", "[a](<#Über uns>)", "[a](#%C3%BCber-uns)", "[a](#u\u0308ber-uns)", "[a](t.md#%C3%9Cber%20uns)",
		"[[#Über uns]]", "[[t# U\u0308ber uns ]]",
	} {
		if got := attributeValues(renderedNote(t, link), `href="[^"#]*#`); !slices.Equal(got, []string{"über-uns"}) {
			t.Errorf("%s leads to %q", link, got)
		}
	}
}

func TestFootnotesLeadThereAndBackAndNoneIsHidden(t *testing.T) {
	got := renderedNote(t, "a[^x] b[^x] c[^gone]\n\n[^unused]: <b>kept</b>\n    [^in]: nested too\n\n[^x]: see [[t]]\n")
	ids, fragments := attributeValues(got, ` id="`), attributeValues(got, `href="#`)
	if len(fragments) != 4 || slices.ContainsFunc(fragments, func(f string) bool { return !slices.Contains(ids, f) }) {
		t.Errorf("links lead to %q, and the ids are %q", fragments, ids)
	}
	for _, want := range []string{"see t(name=t)", "<b>kept</b>", "nested too", "c[^gone]"} {
		if !strings.Contains(readableLinks(got), want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}
}
