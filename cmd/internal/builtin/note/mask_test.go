package note

import (
	"crypto/rand"
	"strings"
	"testing"
)

func TestNoPartOfACredentialIsInASummary(t *testing.T) {
	secret := rand.Text() + rand.Text() + rand.Text()
	token, key := "ghp_"+secret[:36], "-----BEGIN "+"PRIVATE KEY-----\n  "+secret+"\n  -----END PRIVATE KEY-----\n"
	for place, text := range map[string]string{
		"the first line":                token + "\n",
		"a heading":                     "text\n# Use " + token + "\n",
		"a description":                 "---\ndescription: \"use " + token + "\"\n---\n",
		"across the end of the summary": strings.Repeat("a", summaryLength-20) + " " + token,
		"across the end of the window":  strings.Repeat("\n", openingLength-20) + token,
		"parted by a hidden character":  token[:20] + "\x01" + token[20:],
		"a key in a description":        "---\ndescription: |\n  " + key + "---\n",
		"a key's line, underlined":      strings.Replace(key, secret, secret+"\n===", 1),
	} {
		for form, body := range saved(text) {
			if got := Summary("x.md", []byte(body)); strings.Contains(got, secret[:6]) || !strings.Contains(got, "[masked: a ") {
				t.Errorf("%s in %s: %q", place, form, got)
			}
		}
	}
}
