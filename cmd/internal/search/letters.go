package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A kind is what a character means for finding words.
type kind uint8

const (
	separator kind = iota
	unspaced       // of a script that has no spaces between words, or joins particles to them
	small
	capital
	caseless // a digit, or a letter of a script that has no case
)

func (k kind) inIdentifier() bool { return k >= small }

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

var asciiKinds = func() (kinds [utf8.RuneSelf]kind) {
	for r := range kinds {
		kinds[r] = lookUpKind(rune(r))
	}
	return kinds
}()

func kindOf(r rune) kind {
	if r < utf8.RuneSelf {
		return asciiKinds[r]
	}
	return lookUpKind(r)
}

func lookUpKind(r rune) kind {
	switch {
	case !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number), unicode.Is(unicode.Inherited, r):
		return separator
	case r == 'ー', unicode.In(r, unspacedScripts...):
		return unspaced
	case unicode.IsUpper(r):
		return capital
	case unicode.IsLower(r):
		return small
	}
	return caseless
}

func firstKind(text string) kind {
	r, _ := utf8.DecodeRuneInString(text)
	return kindOf(r)
}

func appendLower(word []byte, text string) []byte {
	for _, r := range text {
		if 'a' <= r && r <= 'z' { // as nearly all are
			word = append(word, byte(r))
		} else {
			word = utf8.AppendRune(word, unicode.ToLower(r))
		}
	}
	return word
}

// plainSpelling is for the letters that Unicode does not take apart.
var plainSpelling = map[rune]string{
	'ß': "ss", 'ẞ': "SS", 'æ': "ae", 'Æ': "AE", 'œ': "oe", 'Œ': "OE", 'ø': "o", 'Ø': "O",
	'ł': "l", 'Ł': "L", 'đ': "d", 'Đ': "D", 'ı': "i", 'ς': "σ",
	'\u00ad': "", // a soft hyphen is not seen, and parts no word
}

// withoutAccents also gives ligatures and full-width letters their usual form.
func withoutAccents(text string) string {
	var plain strings.Builder
	copied := 0
	for i, r := range text {
		if r < utf8.RuneSelf {
			continue
		}
		spelling, ok := plainSpelling[r]
		if parts := norm.NFKD.PropertiesString(text[i:]).Decomposition(); !ok && (parts != nil || isAccent(r)) {
			spelling, ok = strings.Map(withoutAccent, string(parts)), true
		}
		if ok {
			plain.WriteString(text[copied:i] + spelling)
			copied = i + utf8.RuneLen(r)
		}
	}
	if copied > 0 {
		text = plain.String() + text[copied:]
	}
	return norm.NFC.String(text) // a voiced kana and a Hangul syllable are one character again
}

func isAccent(r rune) bool { return '\u0300' <= r && r <= '\u036f' }

func withoutAccent(r rune) rune {
	if isAccent(r) {
		return -1
	}
	return r
}

// folded is a text as it is compared letter for letter.
func folded(text string) string { return strings.ToLower(withoutAccents(text)) }
