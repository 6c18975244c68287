// Package screen finds in a note what should not be passed on without a second look. It is pure, and
// knows only shapes that cannot be mistaken: a false alarm teaches people to allow everything.
package screen

import (
	"bytes"
	"regexp"
)

// A Kind is a sort of finding.
type Kind string

// The kinds.
const (
	Credential Kind = "credential"
	Markers    Kind = "conflict_markers"
	NULBytes   Kind = "nul_bytes"
)

// A Finding is one thing found.
type Finding struct {
	Kind Kind
	What string // for people; never the credential itself
	Line int
	text string // what makes it the same finding in another version
}

// Each pattern starts with a literal, which lets the search skip through a note.
var credentials = []struct {
	what    string
	pattern *regexp.Regexp
}{
	{"an AWS access key", regexp.MustCompile(`AKIA[0-9A-Z]{16}\b`)},
	{"a GitHub token", regexp.MustCompile(`gh[pousr]_[0-9A-Za-z]{36,}`)},
	{"a GitHub token", regexp.MustCompile(`github_pat_\w{60,}`)},
	{"a GitLab token", regexp.MustCompile(`glpat-[\w-]{20,}`)},
	{"a Slack token", regexp.MustCompile(`xox[abprs]-\d{8,}-[0-9A-Za-z-]{10,}`)},
	{"an Anthropic key", regexp.MustCompile(`sk-ant-[a-z]+\d\d-[\w-]{32,}`)},
	{"an OpenAI key", regexp.MustCompile(`sk-(proj|svcacct|admin)-[\w-]{40,}`)},
	{"a Stripe key", regexp.MustCompile(`sk_live_[0-9A-Za-z]{24,}`)},
	{"a Stripe key", regexp.MustCompile(`rk_live_[0-9A-Za-z]{24,}`)},
	{"a Google API key", regexp.MustCompile(`AIza[\w-]{35}`)},
	{"an npm token", regexp.MustCompile(`npm_[0-9A-Za-z]{36}\b`)},
	{"an age key", regexp.MustCompile(`AGE-SECRET-KEY-(PQ-)?1[0-9A-Z]{58}`)},
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----` +
		`([ \t\r]*(\n|(\\r)?\\n)[\s>]*| ?[0-9A-Za-z+/]{32})[0-9A-Za-z+/][\s0-9A-Za-z+/=\\]{2,200}`)},
}

// New returns the first finding in body that none of the accepted versions has as well. accepted is
// called only if there is any.
func New(body []byte, accepted func() [][]byte) (Finding, bool) {
	found := find(body)
	if len(found) == 0 {
		return Finding{}, false
	}
	versions, known := accepted(), map[string]bool{}
	for _, version := range versions {
		for _, f := range find(version) {
			known[f.text] = true
		}
	}
	for _, f := range found {
		// Only text that had none can be said to have gained NUL bytes.
		if !known[f.text] && (f.Kind != NULBytes || len(versions) > 0 && !wide(body)) {
			f.Line = 1 + bytes.Count(narrow(body)[:f.Line], []byte("\n"))
			return f, true
		}
	}
	return Finding{}, false
}

// find lists every finding, with an offset into narrow(body) for its Line.
func find(body []byte) (found []Finding) {
	text := narrow(body)
	for _, c := range credentials {
		for _, at := range c.pattern.FindAllIndex(text, -1) {
			if !midWord(text, at[0]) {
				found = append(found, Finding{Credential, c.what, at[0], string(text[at[0]:at[1]])})
			}
		}
	}
	found = append(found, markers(text)...)
	if at := bytes.IndexByte(body, 0); at >= 0 {
		found = append(found, Finding{NULBytes, "NUL bytes", at, "\x00"})
	}
	return found
}

// midWord reports whether a match is the end of a word, as "sk-proj-" is in "task-proj-". The letter
// of an escape such as \n makes no word.
func midWord(text []byte, at int) bool {
	return at > 1 && isLower(text[at]) && isLower(text[at-1]) && text[at-2] != '\\'
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

// narrow makes the ASCII in UTF-16 and UTF-32 searchable.
func narrow(body []byte) []byte {
	if bytes.IndexByte(body, 0) < 0 {
		return body
	}
	return bytes.ReplaceAll(body, []byte{0}, nil)
}

// wide reports whether a byte order mark explains a note's NUL bytes.
func wide(body []byte) bool {
	start := narrow(body[:min(len(body), 4)])
	return bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
}
