package screen

import (
	"strings"
	"testing"
)

func TestAMaskCoversTheWholeCredentialAndKeepsLineNumbers(t *testing.T) {
	const begin, key = "-----BEGIN " + "RSA PRIVATE KEY-----", "[masked: a private key]"
	lines := strings.Repeat(filler(64)+"\n", 25) + "Zq4=\n"
	for _, test := range []struct{ name, text, want string }{
		{"nothing", "café\x00\n" + conflict, "café\x00\n" + conflict},
		{"two tokens", "a " + awsKey + ", ghp_" + filler(40) + ".", "a [masked: an AWS access key], [masked: a GitHub token]."},
		{"NUL bytes in a token", awsKey[:9] + "\x00" + awsKey[9:], "[masked: an AWS access key]"},
		{"a long key", pemOf(lines) + "\nafter", key + strings.Repeat("\n", 29) + "after"},
		{"a key in a string", `"` + pem("PRIVATE KEY", `\n`) + `"`, `"` + key + `"`},
		{"a key on one line", pem("PRIVATE KEY", " ") + " after", key + " after"},
		{"a token inside a key", pemOf(filler(64)+"\n/"+awsKey) + "!", key + "\n\n\n!"},
		{"a key without its last line", begin + "\n" + lines + "and so on", key + strings.Repeat("\n", 27) + "and so on"},
		{"that is encrypted and quoted", begin + "\n> Proc-Type: 4,ENCRYPTED\n>\n> " + filler(64) + "\n\nand so on", key + "\n\n\n\n\nand so on"},
	} {
		if got := Mask(test.text); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
