package screen

import (
	"encoding/base64"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var draws = flag.Int("draws", 5000, "how many random tokens of each shape to screen")

const (
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits = "0123456789"
	base62 = upper + "abcdefghijklmnopqrstuvwxyz" + digits
)

func drawn(r *rand.Rand, alphabet string, n int) string {
	s := make([]byte, n)
	for i := range s {
		s[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(s)
}

// A shape is a token at its shortest, where chance has the best odds of making a placeholder.
type shape struct {
	prefix, alphabet string
	length           int
}

var shapes = []shape{
	{"AKIA", upper + "234567", 16},
	{"ghp_", base62, 36},
	{"github_pat_", base62 + "_", 60},
	{"glpat-", base62 + "_-", 20},
	{"xoxb-" + "111111111111-222222222222-", base62, 24},
	{"sk-ant-api03-", base62 + "_-", 32},
	{"sk-proj-", base62 + "_-", 40},
	{"sk_live_", base62, 24},
	{"rk_live_", base62, 24},
	{"AIza", base62 + "_-", 35},
	{"npm_", base62, 36},
	{"AGE-SECRET-KEY-1", "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L", 58},
}

func pemOf(body string) string {
	return strings.Replace(pem("PRIVATE KEY", "\n"), filler(64), body, 1)
}

func TestNoRandomTokenIsTakenForAPlaceholder(t *testing.T) {
	r := rand.New(rand.NewPCG(2026, 10))
	for _, token := range tokens {
		if !slices.ContainsFunc(shapes, func(s shape) bool { return token.pattern.MatchString(s.prefix + filler(s.length)) }) {
			t.Errorf("%s has no shape", token.pattern)
		}
	}
	wantHeld := func(text string) {
		if f := screened(text); f.Kind != Credential {
			t.Fatalf("%q is not held", text)
		}
	}
	for range *draws {
		for _, s := range shapes {
			wantHeld(s.prefix + drawn(r, s.alphabet, s.length))
		}
		// The smallest private key is Ed25519's, of which a third is always the same.
		key := []byte("\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20")
		for range 32 {
			key = append(key, byte(r.Uint32()))
		}
		wantHeld(pemOf(base64.StdEncoding.EncodeToString(key)))
	}
}

func TestPlaceholdersAreNotHeld(t *testing.T) {
	texts := []string{
		"AKIA" + "IOSFODNN7EXAMPLE", "AKIA" + "I44QH8DHBEXAMPLE", "AKIA" + "111111111EXAMPLE", "AKIA" + "YOURACCESSKEYID0",
		"AKIA" + "1234567890ABCDEF", "ghp_" + "0123456789abcdefghijklmnopqrstuvwxyz", "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8",
		"glpat-" + "your-gitlab-token-here", "xoxb-" + "1234567890-1234567890123-your-bot-token", "AIza" + "SyD" + strings.Repeat("X", 32),
		"sk-ant-api03-" + "REPLACE_WITH_YOUR_ANTHROPIC_API_KEY", "sk-proj-" + strings.Repeat("x", 20) + "T3BlbkFJ" + strings.Repeat("x", 20),
		pemOf("YOUR KEY HERE"), pemOf("<paste your key>"), pemOf("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC..."), pemOf("REDACTED"),
		pemOf(strings.Repeat(strings.Repeat("X", 64)+"\n", 3)), pemOf("YourBase64EncodedPrivateKeyContentGoesHereReplaceThisValue"),
		strings.ReplaceAll(pemOf("YOUR_PRIVATE_KEY_HERE"), "\n", `\n`),
		"-----BEGIN " + "PRIVATE KEY-----\nYOUR KEY HERE\n\ncommit " + filler(64),
	}
	for _, s := range shapes {
		for _, fill := range []string{"X", "0", "1234567890", upper, "ABC123", "EXAMPLE", "YOURTOKENHERE", "DEADBEEF"} {
			texts = append(texts, s.prefix+strings.Repeat(fill, s.length)[:s.length])
		}
	}
	for _, text := range append(texts, "ghp_"+strings.Repeat("x", 36)) {
		for name, body := range encodings(text) {
			if f := screened(body); f.Kind != "" {
				t.Errorf("%q in %s: %s", text, name, f.What)
			}
		}
		if masked := Mask(text); masked != text {
			t.Errorf("%q is masked as %q", text, masked)
		}
	}
}

func TestAPlaceholderHidesNoRealToken(t *testing.T) {
	xs := strings.Repeat("x", 200)
	for _, text := range []string{
		"ghp_" + filler(36) + xs, "ghp_" + xs + filler(36), "ghp_" + xs + "=ghp_" + filler(36), "ghp_" + filler(28) + "xxxxxxxx",
		"glpat-" + filler(20) + "-example-replace-with-your-own-gitlab-access-token", "an example: " + awsKey + " (fake)",
		pemOf("YOUR KEY HERE\n" + filler(64)), pemOf("...\n" + filler(64)), pemOf("YOUR KEY HERE") + "\n" + pemOf(filler(64)),
	} {
		if found := allScreened(text); len(found) != 1 {
			t.Errorf("%q has %d findings", text, len(found))
		}
	}
}
