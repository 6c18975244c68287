package note

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"ohmem/sync"
	"ohmem/sync/fence"
)

const (
	summaryWindow = 16 << 10 // bytes of a note that are searched
	summaryLength = 160      // characters
	nameLength    = 300
)

var (
	frontMatter = regexp.MustCompile(`(?s)\A---[ \t]*\r?\n(?:|(.*?)\r?\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|\z)`)
	description = regexp.MustCompile(`(?im)^description[ \t]*:(.*(?:\n+[ \t].*)*)`)
	atxHeading  = regexp.MustCompile(`^ {0,3}#{1,6}[ \t]+(.*?)(?:[ \t]+#+)?\s*$`)
	underline   = regexp.MustCompile(`^ {0,3}(?:=+|--+)\s*$`)
)

// Split parts a note's front matter, without its fences, from the rest.
func Split(text string) (front, rest string) {
	match := frontMatter.FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return match[1], text[len(match[0]):]
}

// Summary says in one Line what a note is about: the description in its front
// matter, else its first heading, else its first words. Credentials are masked.
func Summary(body []byte) string {
	text := Masked(body)
	if len(text) > summaryWindow {
		text = strings.ToValidUTF8(text[:summaryWindow], "")
	}
	front, rest := Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if s := Line(described(front), summaryLength); s != "" {
		return s
	}
	return Line(title(rest), summaryLength)
}

// described reads that one key, because agents write front matter that is not
// YAML as a whole. Plain values are taken as typed, with any ": " or " #".
func described(front string) string {
	match := description.FindStringSubmatch(front)
	if match == nil {
		return ""
	}
	raw := strings.TrimSpace(match[1])
	var field struct{ Value string }
	if strings.IndexAny(raw, `"'|>`) == 0 && yaml.Unmarshal([]byte("value: "+raw), &field) == nil {
		return field.Value
	}
	return raw
}

func title(text string) string {
	var first, previous string
	var block fence.Mark
	for line := range strings.Lines(text) {
		trimmed, opened := strings.TrimSpace(line), fence.OpenedBy(line)
		switch heading := atxHeading.FindStringSubmatch(line); {
		case block.ClosedBy(line):
			block = ""
		case block != "":
		case opened != "":
			block, previous = opened, ""
		case heading != nil && heading[1] != "":
			return heading[1]
		case previous != "" && underline.MatchString(line):
			return previous
		case strings.Trim(trimmed, "-=#") == "", trimmed[0] == '|': // a table's rows do not say what it is about
			previous = ""
		default:
			first, previous = cmp.Or(first, trimmed), trimmed
		}
	}
	return first
}

// Line makes text safe within one line of a prompt: no breaks, no control or
// hidden characters, no credential, no closing tag, and at most limit characters.
func Line(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || shows(r) {
			return r
		}
		return -1
	}, text)
	return clip(unclosed(sync.Mask(strings.Join(strings.Fields(text), " "))), limit)
}

// Name is Line for a path, which is quoted if it cannot be shown as it is.
func Name(path string) string {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool { return !shows(r) }) {
		path = strconv.Quote(path)
	}
	return clip(unclosed(path), nameLength)
}

// shows admits the two joiners, which Persian, Indic scripts and emoji need.
func shows(r rune) bool { return unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' }

// unclosed keeps text from ending the element in which a harness wraps a prompt section.
func unclosed(s string) string { return strings.ReplaceAll(s, "</", `<\/`) }

func clip(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return strings.TrimRight(string([]rune(s)[:limit-1]), " ") + "…"
}
