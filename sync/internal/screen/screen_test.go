package screen

import (
	"archive/tar"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
)

// filler returns n characters that look random. Tokens are assembled from it, so that no scanner takes
// this file for a leak.
func filler(n int) string { return drawn(rand.New(rand.NewPCG(1, uint64(n))), upper+digits, n) }

func pem(label, newline string) string {
	return "-----BEGIN " + label + "-----" + newline + filler(64) + newline + "-----END " + label + "-----"
}

var (
	awsKey   = "AKIA" + filler(16)
	conflict = strings.Join([]string{"<<<<<<< HEAD", "mine", "=======", "theirs", ">>>>>>> topic", ""}, "\n")
)

func screened(body string, accepted ...string) Finding {
	return append(allScreened(body, accepted...), Finding{})[0]
}

func allScreened(body string, accepted ...string) []Finding {
	return New([]byte(body), func() (versions [][]byte) {
		for _, text := range accepted {
			versions = append(versions, []byte(text))
		}
		return versions
	})
}

func asUTF16(text string, order binary.AppendByteOrder) string {
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		wide = order.AppendUint16(wide, unit)
	}
	return string(wide)
}

func encodings(text string) map[string]string {
	return map[string]string{
		"UTF-8": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16LE": asUTF16(text, binary.LittleEndian), "UTF-16BE": asUTF16(text, binary.BigEndian),
	}
}

func TestEachCredentialIsFoundInEachEncoding(t *testing.T) {
	examples := map[string][]string{
		"an AWS access key": {awsKey},
		"a GitHub token":    {"ghp_" + filler(36), "ghs_" + filler(36), "github_pat_" + filler(82)},
		"a GitLab token":    {"glpat-" + filler(20)},
		"a Slack token":     {"xoxb-" + strings.Repeat("12", 6) + "-" + filler(24)},
		"an Anthropic key":  {"sk-ant-api03-" + filler(95)},
		"an OpenAI key":     {"sk-proj-" + filler(48), `first\n` + "sk-svcacct-" + filler(48)},
		"a Stripe key":      {"sk_live_" + filler(24), "rk_live_" + filler(99)},
		"a Google API key":  {"AIza" + filler(35)},
		"an npm token":      {"npm_" + filler(36)},
		"an age key":        {"AGE-SECRET-KEY-1" + filler(58), "AGE-SECRET-KEY-PQ-1" + filler(58)},
		"a private key": {
			pem("PRIVATE KEY", "\n"), pem("OPENSSH PRIVATE KEY", "\n"), pem("RSA PRIVATE KEY", `\n`),
			pem("EC PRIVATE KEY", "\n    "), pem("PGP PRIVATE KEY BLOCK", "\n\n"), pem("EC PRIVATE KEY", "\n> "),
			pem("RSA PRIVATE KEY", `\r\n`), pem("RSA PRIVATE KEY", " "),
		},
	}
	for _, c := range tokens {
		if examples[c.what] == nil {
			t.Errorf("%s has no case", c.what)
		}
	}
	for what, list := range examples {
		for _, token := range list {
			for name, body := range encodings("# Café\n```\nkey=\"" + token + "\"\n```\n") {
				if f := screened(body); f.Kind != Credential || f.What != what || f.Line != 3 {
					t.Errorf("%.45q in %s: %s %q on line %d", token, name, f.Kind, f.What, f.Line)
				}
			}
		}
	}
}

func TestPairedMarkersAreFound(t *testing.T) {
	for text, line := range map[string]int{
		conflict:                            1,
		"a\n\n" + conflict:                  3,
		strings.TrimSpace(conflict):         1,
		"```\ncode\n```\n" + conflict:       4,
		"```inline``` code\n" + conflict:    2,
		"- ```\n  code\n  ```\n" + conflict: 4,
		strings.Replace(conflict, "mine", "mine\n||||||| base\nold", 1):                     1,
		strings.NewReplacer("mine", "```go", "theirs", "```sh").Replace(conflict) + "```\n": 1,
	} {
		for name, body := range encodings(text) {
			if f := screened(body); f.Kind != Markers || f.Line != line {
				t.Errorf("%q in %s: %q on line %d", text, name, f.Kind, f.Line)
			}
		}
	}
}

func TestOrdinaryWritingIsNotHeld(t *testing.T) {
	for _, text := range []string{
		"", "Heading\n=======\n", "<<<<<<< HEAD\nalone\n", "=======\n>>>>>>> quoted deep\n", "<<<<<<< a\n>>>>>>> b\n",
		"Look for `<<<<<<<`, `=======` and `>>>>>>>`.\n",
		"```\n" + conflict + "```\n", "~~~diff\n" + conflict + "~~~\n", "````\n```\n" + conflict + "```\n````\n",
		"```\n~~~\n" + conflict, "    " + strings.ReplaceAll(conflict, "\n", "\n    "),
		"1. ```\n   code\n   ```\n```\n" + conflict + "```\n",
		"Keys start with AKIA, ghp_, sk-ant-api03- or xoxb-.", "ghp_" + filler(8), awsKey + "Q", "sk_test_" + filler(24),
		"pk_live_" + filler(24), "task-proj-" + strings.Repeat("a-long-slug-", 4), "risk-admin-" + strings.Repeat("review_", 7),
		pem("PUBLIC KEY", "\n"), pem("CERTIFICATE", "\n"), "It starts with -----BEGIN " + "PRIVATE KEY----- and then has base64.",
		"-----BEGIN " + "PRIVATE KEY-----\n...\n", "commit " + strings.Repeat("3f", 20),
	} {
		for name, body := range encodings(text) {
			if f := screened(body, "before"); f.Kind != "" {
				t.Errorf("%q in %s: %s", text, name, f.What)
			}
		}
	}
}

func TestOnlyWhatIsNewIsHeld(t *testing.T) {
	other := "AKIA" + filler(17)[1:]
	for _, test := range []struct {
		body     string
		accepted []string
		want     Kind
	}{
		{"moved\n" + awsKey, []string{"", awsKey}, ""},
		{asUTF16(awsKey, binary.BigEndian), []string{awsKey}, ""},
		{awsKey + " " + other, []string{awsKey}, Credential},
		{conflict + "more\n", []string{conflict}, ""},
		{conflict + strings.Replace(conflict, "mine", "again", 1), []string{conflict}, Markers},
		{"text\n\x00\x00", []string{"text\n"}, NULBytes},
		{"\x00\x00\x00", []string{"text\n"}, NULBytes},
		{"more\x00", []string{"had\x00"}, ""},
		{"n\x00e\x00w\x00", nil, ""},
	} {
		if f := screened(test.body, test.accepted...); f.Kind != test.want {
			t.Errorf("%q after %q: %q", test.body, test.accepted, f.Kind)
		}
	}
}

func TestEveryFindingIsGivenInTheOrderOfTheText(t *testing.T) {
	known := "npm_" + filler(36)
	text := "ghp_" + filler(36) + " " + awsKey + "\n" + conflict + known + "\n" + pem("PRIVATE KEY", "\n") + "\n\x00\n" + awsKey
	var got []string
	for _, f := range allScreened(text, known) {
		got = append(got, fmt.Sprint(f.Line, " ", f.What))
	}
	const want = "1 a GitHub token, 1 an AWS access key, 2 git conflict markers, 8 a private key, 11 NUL bytes, 12 an AWS access key"
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestKeysThatBeginAlikeAreDifferentFindings(t *testing.T) {
	for _, start := range []string{filler(300), "Proc-Type: 4,ENCRYPTED\n\n" + filler(64)} {
		key := func(rest string) string {
			return strings.Replace(pem("RSA PRIVATE KEY", "\n> "), filler(64), start+"\n> "+rest, 1)
		}
		if f := screened(key(filler(60)), key(filler(61))); f.Kind != Credential {
			t.Errorf("allowing one key that starts with %.30q allows another", start)
		}
	}
}

func TestNoRealNoteIsHeld(t *testing.T) {
	path := os.Getenv("OHMEM_NOTES")
	if path == "" {
		t.Skip("OHMEM_NOTES is not set")
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	notes, archive := 0, tar.NewReader(unzipped)
	header, err := archive.Next()
	for ; err == nil; header, err = archive.Next() {
		if body, _ := io.ReadAll(archive); header.Typeflag == tar.TypeReg {
			notes++
			if f := screened(string(body), "before"); f.Kind != "" {
				t.Errorf("%s: %s on line %d", header.Name, f.What, f.Line)
			}
		}
	}
	if t.Logf("%d notes", notes); !errors.Is(err, io.EOF) || notes == 0 {
		t.Error(err)
	}
}
