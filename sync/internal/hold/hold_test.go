package hold

import (
	"strings"
	"testing"
)

func TestTextIsHeldOnlyForWhatItAdds(t *testing.T) {
	const markers = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
	key, other := awsKey(1), awsKey(2)
	for _, test := range []struct {
		name, body string
		accepted   []string
		want       Verdict
	}{
		{"plain text", "Title\n=======\n", nil, Verdict{}},
		{"paired markers", "a\n" + markers, nil, Verdict{Markers, "git conflict markers on line 2"}},
		{"unpaired markers", "<<<<<<< ours\na\n=======\n", nil, Verdict{}},
		{"markers in a fence", "```\n" + markers + "```\n", nil, Verdict{}},
		{"accepted markers", "a\n" + markers, []string{markers}, Verdict{}},
		{"a key", "a\nb\n" + key, nil, Verdict{Credential, "an AWS access key on line 3"}},
		{"one letter short of a key", key[:len(key)-1], nil, Verdict{}},
		{"a key that any version had", key, []string{"a", "b " + key}, Verdict{}},
		{"a second key", key + "\n" + other, []string{key}, Verdict{Credential, "an AWS access key on line 2"}},
		{"NUL bytes in text that had none", "a\n\x00", []string{"a\n"}, Verdict{NULBytes, "NUL bytes on line 2"}},
		{"in text that had some", "a\x00\x00", []string{"\x00"}, Verdict{}},
		{"in a new note", "a\x00", nil, Verdict{}},
	} {
		got := Screen([]byte(test.body), func() (texts [][]byte) {
			for _, text := range test.accepted {
				texts = append(texts, []byte(text))
			}
			return texts
		})
		if got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestADraftIsHeldForItsWeightiestReason(t *testing.T) {
	found, wiped := Verdict{Credential, "a key on line 1"}, Loss{At: now, Held: true}
	for name, test := range map[string]struct {
		draft Draft
		want  Verdict
	}{
		"an edit":                      {Draft{}, Verdict{}},
		"a finding":                    {Draft{Screened: found}, found},
		"a deletion":                   {Draft{Empty: true, Loss: Loss{At: now}}, Verdict{}},
		"part of a wipe":               {Draft{Empty: true, Loss: wiped}, Verdict{Reason: Wipe}},
		"text beside a wiped version":  {Draft{Loss: wiped}, Verdict{}},
		"the last note that fits":      {Draft{New: true, Published: 99_999}, Verdict{}},
		"one more":                     {Draft{New: true, Published: 100_000}, Verdict{Reason: TooMany}},
		"an edit in a full vault":      {Draft{Published: 100_000}, Verdict{}},
		"the limit outweighs findings": {Draft{Screened: found, New: true, Published: 100_000}, Verdict{Reason: TooMany}},
		"a wipe outweighs the limit":   {Draft{Empty: true, Loss: wiped, New: true, Published: 100_000}, Verdict{Reason: Wipe}},
	} {
		if got := test.draft.Verdict(); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestEveryReasonHasTheNameCauseAndWayOutThatTheManualGives(t *testing.T) {
	for _, test := range []struct {
		reason                     Reason
		name, given, cause, wayOut string
	}{
		{Wipe, "wipe", "", "deleted or emptied", "ohmem restore --deleted"},
		{Wipe, "wipe", "", "deleted or emptied", "ohmem sync --confirm-deletes"},
		{Markers, "conflict_markers", "on line 2", "on line 2", "ohmem sync --allow NOTE"},
		{Credential, "credential", "on line 2", "on line 2", "ohmem sync --allow NOTE"},
		{NULBytes, "nul_bytes", "on line 2", "on line 2", "ohmem sync --allow NOTE"},
		{CutShort, "cut_short", "", "failed part-way", "ohmem restore NOTE"},
		{TooLarge, "too_large", "", "1 MiB", "split"},
		{TooMany, "too_many", "", "100,000", "another project"},
		{MissingBody, "missing_body", "it is damaged", "it is damaged", "ohmem doctor --deep"},
		{Unwritable, "unwritable", "it is a folder", "it is a folder", "move whatever is in its way"},
		{Unreadable, "unreadable", "permission denied", "permission denied", "not treat the note as deleted"},
		{SameName, "same_name", "", "Unicode form", "rename one"},
	} {
		got := Explain("a.md", test.reason, test.given)
		if got.Path != "a.md" || string(got.Reason) != test.name ||
			!strings.Contains(got.Detail, test.cause) || !strings.Contains(got.Hint, test.wayOut) {
			t.Errorf("got %+v, want %s with %q and %q", got, test.name, test.cause, test.wayOut)
		}
	}
}
