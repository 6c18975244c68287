package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// places have, for each byte of one text, the span of another that it was made from.
type places []Span

func (p places) of(start, end int) Span { return Span{p[start].Start, p[end-1].End} }

func (p places) with(s Span, bytes int) places { return append(p, slices.Repeat(places{s}, bytes)...) }

// A plainText is a text without accents that knows where each of its characters came from.
type plainText struct {
	text    string
	origins places
}

// newPlainText takes a character together with the marks that follow it, since they may become one.
func newPlainText(text string) plainText {
	var plain strings.Builder
	var origins places
	for start := 0; start < len(text); {
		end := start + characterLength(text[start:])
		character := withoutAccents(text[start:end])
		plain.WriteString(character)
		origins, start = origins.with(Span{start, end}, len(character)), end
	}
	return plainText{plain.String(), origins}
}

func characterLength(text string) int {
	for i := range text {
		if i > 0 && norm.NFKC.PropertiesString(text[i:]).BoundaryBefore() {
			return i
		}
	}
	return len(text)
}

// A placedWord is one that eachWord visits. Its places are the parts of an identifier, or the two
// characters of a pair, in a plainText.
type placedWord struct {
	text   string
	isPart bool
	places places
}

func (w placedWord) span() Span { return w.places.of(0, len(w.text)) }

// words is eachWord with places, which indexing has no time to keep.
func (p plainText) words() (words []placedWord) {
	for at := 0; at < len(p.text); {
		var found []placedWord
		switch r, size := utf8.DecodeRuneInString(p.text[at:]); kindOf(r) {
		case separator:
			at += size
		case unspaced:
			found, at = p.pairs(at)
		default:
			found, at = p.identifier(at)
		}
		words = append(words, found...)
	}
	return words
}

func (p plainText) pairs(at int) (words []placedWord, end int) {
	rest := eachPair(p.text[at:], nil, func(word []byte, _ bool) {
		_, first := utf8.DecodeRune(word)
		both := places{}.with(Span{at, at + first}, first).with(Span{at + first, at + len(word)}, len(word)-first)
		words, at = append(words, placedWord{string(word), false, both}), at+first
	})
	return words, len(p.text) - len(rest)
}

func (p plainText) identifier(at int) (words []placedWord, end int) {
	var whole places
	rest := eachPart(p.text[at:], nil, func(word []byte, isPart bool) {
		if !isPart && len(whole) > 0 { // all that is left is a suffix such as ++
			suffix := len(word) - len(whole)
			words = append(words, placedWord{string(word), false, whole.with(Span{at, at + suffix}, suffix)})
			return
		}
		at = len(p.text) - len(afterJoiners(p.text[at:]))
		part := Span{at, at + partLength(p.text[at:])}
		words = append(words, placedWord{string(word), isPart, places{}.with(part, len(word))})
		whole, at = whole.with(part, len(word)), part.End
	})
	return words, len(p.text) - len(rest)
}
