package screen

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// Each pattern starts with a literal, which lets the search skip through a note. Its one group is the
// part that a real token has at random.
var tokens = []struct {
	what    string
	pattern *regexp.Regexp
}{
	{"an AWS access key", regexp.MustCompile(`AKIA([0-9A-Z]{16})\b`)},
	{"a GitHub token", regexp.MustCompile(`gh[pousr]_([0-9A-Za-z]{36,})`)},
	{"a GitHub token", regexp.MustCompile(`github_pat_(\w{60,})`)},
	{"a GitLab token", regexp.MustCompile(`glpat-([\w-]{20,})`)},
	{"a Slack token", regexp.MustCompile(`xox[abprs]-(\d{8,}-[0-9A-Za-z-]{10,})`)},
	{"an Anthropic key", regexp.MustCompile(`sk-ant-[a-z]+\d\d-([\w-]{32,})`)},
	{"an OpenAI key", regexp.MustCompile(`sk-(?:proj|svcacct|admin)-([\w-]{40,})`)},
	{"a Stripe key", regexp.MustCompile(`sk_live_([0-9A-Za-z]{24,})`)},
	{"a Stripe key", regexp.MustCompile(`rk_live_([0-9A-Za-z]{24,})`)},
	{"a Google API key", regexp.MustCompile(`AIza([\w-]{35})`)},
	{"an npm token", regexp.MustCompile(`npm_([0-9A-Za-z]{36})\b`)},
	{"an age key", regexp.MustCompile(`AGE-SECRET-KEY-(?:PQ-)?1([0-9A-Z]{58})`)},
}

// credentials finds tokens and private keys, in the order of the text.
func credentials(text []byte) []Finding {
	found := privateKeys(text)
	for _, t := range tokens {
		for _, at := range matches(t.pattern, text) {
			if !midWord(text, at[0]) && !placeholder(string(text[at[2]:at[3]])) {
				found = append(found, Finding{Kind: Credential, What: t.what, start: at[0], end: at[1], text: string(text[at[0]:at[1]])})
			}
		}
	}
	slices.SortStableFunc(found, byStart)
	return found
}

// matches first looks for the pattern's literal, which costs far less than starting a search.
func matches(pattern *regexp.Regexp, text []byte) [][]int {
	if literal, _ := pattern.LiteralPrefix(); !bytes.Contains(text, []byte(literal)) {
		return nil
	}
	return pattern.FindAllSubmatchIndex(text, -1)
}

// midWord reports whether a match is the end of a word, as "sk-proj-" is in "task-proj-". The letter
// of an escape such as \n makes no word.
func midWord(text []byte, at int) bool {
	return at > 1 && isLower(text[at]) && isLower(text[at-1]) && text[at-2] != '\\'
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

// Mask replaces each credential with a few words that say what it was. The other lines keep their numbers.
// Text that has no credential is returned as it is.
func Mask(original string) string {
	text := narrow([]byte(original))
	found := credentials(text)
	if len(found) == 0 {
		return original
	}
	var masked strings.Builder
	at := 0
	for _, f := range found {
		if f.start >= at { // or else it begins inside the last one
			masked.Write(text[at:f.start])
			masked.WriteString("[masked: " + f.What + "]")
			at = f.start
		}
		for ; at < f.end; at++ {
			if text[at] == '\n' {
				masked.WriteByte('\n')
			}
		}
	}
	masked.Write(text[at:])
	return masked.String()
}
