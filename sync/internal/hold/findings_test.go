package hold

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"
	"testing"
)

// random returns characters that look random, so that no scanner finds a token in the source.
func random(seed, n int) string {
	sum := sha256.Sum256(fmt.Append(nil, seed))
	return base32.StdEncoding.EncodeToString(sum[:])[:n]
}

func awsKey(seed int) string { return "AKIA" + random(seed, 16) }

func before() [][]byte { return [][]byte{[]byte("before")} }

func TestAVerdictListsEveryFindingUnderTheWeightiestReason(t *testing.T) {
	got := Screen([]byte("\x00\n<<<<<<< a\n=======\n>>>>>>> b\nghp_"+random(1, 36)+"\n"+awsKey(1)), before)
	want := Verdict{Credential, "NUL bytes on line 1, git conflict markers on line 2, a GitHub token on line 5, an AWS access key on line 6"}
	if got != want {
		t.Errorf("got %+v", got)
	}
}

func TestThousandsOfFindingsAreCountedBySort(t *testing.T) {
	var lines []string
	for i := range 3000 {
		lines = append(lines, awsKey(i))
	}
	lines[2499] = "ghp_" + random(1, 36)
	lines[2599] = "npm_" + random(1, 36) + " npm_" + random(2, 36)
	const end = "an AWS access key on line 20, and 2981 more: an AWS access key 2978 times on lines 21 to 3000, " +
		"a GitHub token on line 2500, an npm token 2 times on line 2600"
	if got := Screen([]byte(strings.Join(lines, "\n")), before).Detail; !strings.HasSuffix(got, end) || len(got) > 1000 {
		t.Errorf("got %s", got)
	}
}

func TestAFindingIsUnseenUnlessAShownTextHadIt(t *testing.T) {
	for _, test := range []struct{ name, shown, body, want string }{
		{"it has moved", awsKey(1), "\n" + awsKey(1), ""},
		{"one was taken out", awsKey(1) + " " + awsKey(2), awsKey(2), ""},
		{"one was added", awsKey(1), awsKey(1) + "\n" + awsKey(2), "an AWS access key on line 2"},
		{"another took its place", awsKey(1), awsKey(2), "an AWS access key on line 1"},
		{"another kind was added", awsKey(1), awsKey(1) + "\n\x00", "NUL bytes on line 2"},
	} {
		if got := Unseen([]byte(test.body), before, [][]byte{[]byte(test.shown)}); got != test.want {
			t.Errorf("%s: got %q", test.name, got)
		}
	}
}

func TestASaveThatWasCutShortIsExplainedWithItsFindings(t *testing.T) {
	if got := Explain("a.md", CutShort, "NUL bytes on line 2").Detail; !strings.HasSuffix(got, "full disk; NUL bytes on line 2") {
		t.Errorf("got %q", got)
	}
}
