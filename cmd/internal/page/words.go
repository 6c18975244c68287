package page

import (
	"fmt"
	"html"
	"html/template"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

var backticked = regexp.MustCompile("`([^`]+)`")

// prose sets as code the commands that a message made for the terminal has between backticks.
func prose(message string) template.HTML {
	return template.HTML(backticked.ReplaceAllString(html.EscapeString(message), "<code>$1</code>"))
}

// visible spells out the characters with which one name could pass for another.
func visible(name string) string {
	var b strings.Builder
	for _, r := range name {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// sentence capitalises a message made for the terminal, unless it starts with a name.
func sentence(s string) string {
	word, _, _ := strings.Cut(s, " ")
	if word == "" || word == "ohmem" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

func when(t time.Time) string {
	switch age := time.Since(t); {
	case age.Abs() < time.Minute:
		return "just now"
	case age > 0 && age < 7*24*time.Hour:
		return humanize.Time(t)
	}
	return t.Local().Format("2 Jan 2006")
}
