// Package shell writes and reads the words of a POSIX shell's command line.
package shell

import (
	"strings"
	"unicode"
)

// Quote makes one word of s, and leaves it alone if it is one already.
func Quote(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-@+,:", r)
	}
	if !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Unquote removes a shell's quotes and backslashes from a word that may be unfinished.
func Unquote(word string) string {
	var out []byte
	var quote byte
	for i := 0; i < len(word); i++ {
		switch b := word[i]; {
		case b == '\\' && quote != '\'' && i+1 < len(word):
			i++
			out = append(out, word[i])
		case b == quote:
			quote = 0
		case quote == 0 && (b == '"' || b == '\''):
			quote = b
		default:
			out = append(out, b)
		}
	}
	return string(out)
}
