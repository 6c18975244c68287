package note

import (
	"html"
	"regexp"
	"strings"

	"ohmem/cmd/internal/lazy"
)

// htmlTags are named one by one, since notes are full of placeholders such as <branch> and List<T>.
const htmlTags = `a|abbr|b|big|blockquote|center|code|del|details|div|em|font|h[1-6]|i|iframe|ins|kbd|mark|picture|s|small|span|strong|sub|summary|sup|u`

// inline is the markup within a line, in the order in which it is taken away.
var inline = []struct {
	sign        string // without one of these characters the pattern need not be tried
	pattern     func() *regexp.Regexp
	replacement string
}{
	{"\x1b", lazy.Regexp(`\x1b\[[\d;]*[A-Za-z]`), ""}, // colours in pasted output
	{"<%", lazy.Regexp(`<!--.*?(?:-->|$)|%%.*?%%|<%.*?%>`), ""},
	{"!", lazy.Regexp(`!\[\[.*?\]\]|!\[[^\]]*\](?:` + destination + `|\[[^\]]*\])`), ""},
	{"[", lazy.Regexp(`\[\[(?:[^\]|]*\|)?([^\]]*)\]\]`), "$1"},
	{"[", lazy.Regexp(`\[\^[^\]]+\]|` + calloutMark), ""},
	{"[", lazy.Regexp(`\[([^\]]*)\]` + destination), "$1"},
	{"[", lazy.Regexp(`(^|\s)\[([^\]]*)\]\[[^\]]*\]`), "$1$2"},
	{"<", lazy.Regexp(`(?i)</?(?:br|hr|p|img|li|ol|ul|table|td|th|tr)(?:\s[^<>]*)?/?>`), " "},
	{"<", lazy.Regexp(`</?(?:` + htmlTags + `)(?:\s[^<>]*)?/?>`), ""},
	{"<", lazy.Regexp(`<(https?://[^>\s]+)>`), "$1"},
	{"*", lazy.Regexp(`\*\*([^\s*/](?:.*?[^\s/])?)\*\*`), "$1"},
	{"*", lazy.Regexp(`(^|[\s("])\*([^\s*./](?:[^*]*[^\s*/])?)\*`), "$1$2"},
	{"_", lazy.Regexp(`(^|[\s("])__?([^\s_]+ [^_]*[^\s_])__?($|[\s.,;:!?)"])`), "$1$2$3"}, // one word is a name, like __init__
	{"_", lazy.Regexp(`(^|[\s("])_([^\s_]+)_($|[\s.,;:!?)"])`), "$1$2$3"},
	{"~=", lazy.Regexp(`~~(\S(?:.*?\S)?)~~|\B==([^\s=](?:[^=]*[^\s=])?)==`), "$2"}, // what is struck out no longer holds
	{"^{", lazy.Regexp(`\s(?:\^[a-z\d]{6}|\{#[\w-]+\})$`), ""},
}

const destination = `\((?:[^()]|\([^()]*\))*\)`

var (
	literal = lazy.Regexp("```.+?```|``.+?``|`[^`]+`|\\\\[\\\\`*_\\[\\]<>#|~]")
	// A decoration is a line of tags, a link's definition, a table of contents or a template's directive.
	decoration = lazy.Regexp(`^(?:(?:#[\pL_][\pL\d_/-]*[\s,]*)+|\[[^\]]+\]:\s+\S+(?:\s+["(].*)?|\[+_?TOC_?\]+|\{[{%:][^{}]*\}\}?|:::.*)$`)
)

func isDecoration(line string) bool { return decoration().MatchString(line) }

// unmarked returns the words of a block as a reader of the rendered note sees them.
func unmarked(text string) string {
	if len(text) > 2*longestBlock {
		text = strings.ToValidUTF8(text[:2*longestBlock], "")
	}
	if strings.ContainsAny(text, "`\\") {
		text = literal().ReplaceAllStringFunc(text, shield)
	}
	for _, m := range inline {
		if strings.ContainsAny(text, m.sign) {
			text = m.pattern().ReplaceAllString(text, m.replacement)
		}
	}
	return strings.Join(strings.Fields(strings.Map(unshield, html.UnescapeString(text))), " ")
}

// shielded is where the punctuation of code waits, in a private use area, while markup is taken away.
const shielded = 0xF0000

func shield(code string) string {
	if escaped, ok := strings.CutPrefix(code, `\`); ok {
		code = escaped
	} else {
		code = strings.Trim(code, "`")
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("*_[]<>~=%&!^{", r) {
			return shielded + r
		}
		return r
	}, code)
}

func unshield(r rune) rune {
	if r > shielded && r < shielded+128 {
		return r - shielded
	}
	return r
}
