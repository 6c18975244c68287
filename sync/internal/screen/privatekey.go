package screen

import (
	"bytes"
	"regexp"
	"strings"
)

const (
	shortestKey = 48 // characters of base64. The smallest real key has 64, and an example shows its first 30 or so.

	base64Run = `[0-9A-Za-z+/]{16,}`
	keyGap    = `(?:[\s>#"',]|\\+[rn])*` // between the lines of a key that is quoted, commented out or in a string
)

var (
	// In prose the first line of a key is followed by words, and not by a line break or by the key.
	keyStart = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----([ \t]*(?:[\r\n]|\\+[rn])| ?[0-9A-Za-z+/]{32})`)
	keyEnd   = regexp.MustCompile(`-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----`)
	// Without its last line, a key is its headers, its whole lines, and then perhaps a short one.
	openKey = regexp.MustCompile(`\A(?:` + keyGap + `[A-Za-z-]+: [^\r\n\\]*)*(?:` + keyGap + base64Run + `=*)+` +
		`(?:` + keyGap + `[0-9A-Za-z+/]+=*(?m:\r?$))?`)
	keyLine = regexp.MustCompile(base64Run)
	escapes = strings.NewReplacer(`\n`, " ", `\r`, " ", `\/`, "/")
)

// privateKeys finds the PEM blocks that have a key in them, each from its first line to its last.
func privateKeys(text []byte) (found []Finding) {
	for _, at := range matches(keyStart, text) {
		block := keyBlock(text[at[2]:])
		if key := keyIn(block); len(key) >= shortestKey {
			found = append(found, Finding{Kind: Credential, What: "a private key", start: at[0], end: at[2] + len(block), text: key})
		}
	}
	return found
}

// keyBlock returns as much of what follows a key's first line as belongs to the key.
func keyBlock(rest []byte) []byte {
	rest, _, _ = bytes.Cut(rest, []byte("-----BEGIN "))
	if end := keyEnd.FindIndex(rest); end != nil {
		return rest[:end[1]]
	}
	return openKey.Find(rest)
}

// keyIn returns the base64 of a block, without any that only stands in for a key.
func keyIn(block []byte) string {
	var key strings.Builder
	for _, line := range keyLine.FindAllString(escapes.Replace(string(block)), -1) {
		if !placeholder(line) {
			key.WriteString(line)
		}
	}
	return key.String()
}
