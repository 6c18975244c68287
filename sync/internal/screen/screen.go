// Package screen finds in a note what should not be passed on without a second look. It is pure, and
// knows only shapes that cannot be mistaken: a false alarm teaches people to allow everything.
package screen

import (
	"bytes"
	"slices"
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

	start, end int    // in the text without its NUL bytes
	text       string // what makes it the same finding in another version
}

// New returns, in the order of the text, the findings in body that none of the accepted versions has as
// well. accepted is called only if there is any.
func New(body []byte, accepted func() [][]byte) []Finding {
	found := find(body)
	if len(found) == 0 {
		return nil
	}
	versions := accepted()
	if len(versions) == 0 || wide(body) { // only text that had none can be said to have gained NUL bytes
		found = slices.DeleteFunc(found, func(f Finding) bool { return f.Kind == NULBytes })
	}
	return Without(found, versions)
}

// Without returns the findings that none of the versions has.
func Without(found []Finding, versions [][]byte) []Finding {
	known := map[string]bool{}
	for _, version := range versions {
		for _, f := range find(version) {
			known[f.text] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(found), func(f Finding) bool { return known[f.text] })
}

func find(body []byte) []Finding {
	text := narrow(body)
	found := append(credentials(text), markers(text)...)
	if at := bytes.IndexByte(body, 0); at >= 0 {
		found = append(found, Finding{Kind: NULBytes, What: "NUL bytes", start: at, end: at, text: "\x00"})
	}
	slices.SortStableFunc(found, byStart)
	line, at := 1, 0
	for i, f := range found {
		line += bytes.Count(text[at:f.start], []byte("\n"))
		found[i].Line, at = line, f.start
	}
	return found
}

func byStart(a, b Finding) int { return a.start - b.start }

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
