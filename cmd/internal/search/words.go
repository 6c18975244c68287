package search

import (
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// eachWord visits the words of a text, without case or accents. An identifier such as max_retryCount
// gives its parts and then their whole, maxretrycount. Scripts that are written without spaces give each
// pair of neighbours. A word is valid only during its visit.
//
// So whatever letters stand together in a text are inside one of its words, or are such a pair.
func eachWord(text string, visit func(word []byte, isPart bool)) {
	word := make([]byte, 0, 64)
	for text = withoutAccents(text); text != ""; {
		switch r, size := utf8.DecodeRuneInString(text); kindOf(r) {
		case separator:
			text = text[size:]
		case unspaced:
			text = eachPair(text, word, visit)
		default:
			text = eachPart(text, word, visit)
		}
	}
}

// eachPart visits the identifier that text starts with, and returns what follows it.
func eachPart(text string, word []byte, visit func([]byte, bool)) string {
	for {
		start, end := len(word), partLength(text)
		word, text = appendLower(word, text[:end]), text[end:]
		if next := afterJoiners(text); firstKind(next).inIdentifier() {
			visit(word[start:], true)
			text = next
			continue
		}
		whole := append(word, languageSuffix(text)...)
		if len(whole) > len(word)-start {
			visit(word[start:], true)
		}
		visit(whole, false)
		return text
	}
}

func afterJoiners(text string) string {
	for text != "" && (text[0] == '_' || text[0] == '-' || text[0] == '.') {
		text = text[1:]
	}
	return text
}

// partLength measures the part that text starts with: "HTTP" in HTTPServer, and "retry" in retryCount.
func partLength(text string) int {
	previous := separator
	for i, r := range text {
		k := kindOf(r)
		if !k.inIdentifier() || k == capital && (previous == small || previous == capital && startsWord(text[i+utf8.RuneLen(r):])) {
			return i
		}
		previous = k
	}
	return len(text)
}

// startsWord reports whether the capital before rest begins a word, which the s of "APIs" is not enough for.
func startsWord(rest string) bool {
	r, size := utf8.DecodeRuneInString(rest)
	return kindOf(r) == small && firstKind(rest[size:]) == small
}

// languageSuffix tells C++ and C# from C.
func languageSuffix(rest string) string {
	switch {
	case strings.HasPrefix(rest, "++"):
		return "++"
	case strings.HasPrefix(rest, "#"):
		return "#"
	}
	return ""
}

// eachPair visits the run of unspaced characters that text starts with, and returns what follows it.
func eachPair(text string, word []byte, visit func([]byte, bool)) string {
	for alone := true; ; alone = false {
		_, first := utf8.DecodeRuneInString(text)
		next, second := utf8.DecodeRuneInString(text[first:])
		if kindOf(next) != unspaced {
			if alone {
				visit(append(word, text[:first]...), false)
			}
			return text[first:]
		}
		visit(append(word, text[:first+second]...), false)
		text = text[first:]
	}
}

// stem gives the forms of an English word one spelling.
func stem(word string) string {
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
