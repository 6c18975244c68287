package manifest

import (
	"strings"
	"testing"

	"ohmem/sync/internal/note"
)

func TestNoBylineMakesAnEntryInvalid(t *testing.T) {
	const start = `{"id":"01010101010101010101010101010101","path":"a.md","kind":"save","deleted":true,"time":"2026-01-02T03:04:05Z",`
	for members, want := range map[string]note.Byline{
		`"author":"Ada","agent":"codex","session":"s1","branch":"main","shared":true}`: {Author: "Ada", Agent: "codex", Session: "s1", Branch: "main", Shared: true},
		`"author":{"name":"Ada"},"agent":7,"session":null,"branch":[],"shared":"yes"}`: {},
		`"branch":"` + strings.Repeat("b", 300) + `"}`:                                 {Branch: strings.Repeat("b", 85)},
	} {
		rev, err := ParseEntry(Entry(start + members))
		if err != nil || rev.Byline != want {
			t.Fatalf("%s reads as %+v, %v", members, rev.Byline, err)
		}
		entry, err := NewEntry(rev)
		if again, _ := ParseEntry(entry); err != nil || again.Byline != want {
			t.Errorf("%+v is written as %s, %v", want, entry, err)
		}
	}
}
