package note

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"ohmem/cmd/internal/lazy"
)

var (
	frontMatter = lazy.Regexp(`(?s)\A---[ \t]*\r?\n(?:|(.*?)\r?\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|\z)`)
	tomlMatter  = lazy.Regexp(`(?s)\A\+\+\+[ \t]*\n(?:|(.*?)\n)\+\+\+[ \t]*(?:\n|\z)`)
	yamlField   = lazy.Regexp(`(?m)^([\w-]+)[ \t]*:(.*(?:\n+(?:[ \t]|- ).*)*)`)
)

// Split parts a note's front matter, without its fences, from the rest.
func Split(text string) (front, rest string) {
	match := frontMatter().FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return match[1], text[len(match[0]):]
}

// fields is front matter: one value or a list for each key, in lower case.
type fields map[string][]string

var (
	titleKeys       = []string{"title", "name"}
	descriptionKeys = []string{"description", "summary", "abstract", "excerpt", "tldr", "desc", "about", "subtitle"}
	aliasKeys       = []string{"aliases", "alias"}
	tagKeys         = []string{"tags", "tag", "keywords"}
	listKeys        = slices.Concat(aliasKeys, tagKeys)
	knownKeys       = slices.Concat(titleKeys, descriptionKeys, listKeys)
)

// opening returns a note's front matter, in YAML or TOML, and the start of what follows it.
func opening(text string) (fields, string) {
	if len(text) > openingLength {
		text = strings.ToValidUTF8(text[:openingLength], "")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if match := tomlMatter().FindStringSubmatch(text); match != nil {
		return tomlFields(match[1]), text[len(match[0]):]
	}
	front, rest := Split(text)
	return yamlFields(front), rest
}

// first returns the value of the first of the keys that has one.
func (f fields) first(keys []string) string {
	for _, key := range keys {
		if value := strings.TrimSpace(strings.Join(f[key], "; ")); value != "" {
			return value
		}
	}
	return ""
}

func (f fields) all(keys []string) (values []string) {
	for _, key := range keys {
		values = append(values, f[key]...)
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// yamlFields reads each key by itself, because agents write front matter that is not YAML as a whole.
func yamlFields(front string) fields {
	f := fields{}
	for _, match := range yamlField().FindAllStringSubmatch(front, -1) {
		if key := strings.ToLower(match[1]); f[key] == nil && slices.Contains(knownKeys, key) {
			f[key] = yamlValues(match[2], slices.Contains(listKeys, key))
		}
	}
	return f
}

// yamlValues takes a plain value as typed, with any ": " or " #".
func yamlValues(raw string, commas bool) []string {
	var one struct{ Value string }
	var many struct{ Value []string }
	switch typed := strings.TrimSpace(raw); {
	case typed == "null" || typed == "~":
		return nil
	case strings.IndexAny(typed, `"'|>`) == 0 && yaml.Unmarshal([]byte("value: "+typed), &one) == nil:
		return []string{one.Value}
	case strings.IndexAny(typed, "[-") == 0 && yaml.Unmarshal([]byte("value: "+raw), &many) == nil:
		return many.Value
	case commas:
		return listed(typed)
	default:
		return []string{typed}
	}
}

// listed reads a list that YAML would not, such as "a, b" or "[#a, #b]".
func listed(typed string) (values []string) {
	for value := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' || r == '\n' }) {
		values = append(values, strings.Trim(value, " \t-[]\"'"))
	}
	return values
}

func tomlFields(front string) fields {
	var table map[string]any
	if toml.Unmarshal([]byte(front), &table) != nil {
		for line := range strings.Lines(front) {
			_ = toml.Unmarshal([]byte(line), &table) // a mistake costs only its own line
		}
	}
	f := fields{}
	for key, value := range table {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			if text, ok := item.(string); ok && key == strings.ToLower(key) {
				f[key] = append(f[key], text)
			}
		}
	}
	return f
}
