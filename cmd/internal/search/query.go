package search

import (
	"regexp"
	"slices"
	"unicode/utf8"
)

const (
	maxTerms = 64 // of a query; those after them are not looked for
	// shortestFragment is how many letters a word needs to be looked for inside other words.
	shortestFragment = 4
)

// A term is a word of a query.
type term struct {
	word, stem string
	fragment   bool    // it also counts, for less, inside other words
	noteWeight float64 // its rarity among notes
	lineWeight float64 // and among lines
}

// A termSet has a bit for each of a query's terms.
type termSet uint64

func (s termSet) has(i int) bool { return s&(1<<i) != 0 }

// A query is what was asked for, taken apart.
type query struct {
	terms   []term
	loose   termSet // those that stand outside quotes
	quoted  termSet // those that a note must have if it has the phrases
	phrases []phrase
}

var quotes = regexp.MustCompile(`"[^"]+"|“[^”]+”`)

func parse(text string) (q query) {
	for _, quoted := range quotes.FindAllString(text, -1) {
		q.phrases = append(q.phrases, newPhrase(quoted))
		q.quoted |= q.addWords(quoted, common, false)
	}
	for i := range q.terms {
		q.terms[i].fragment = true // a phrase may begin or end in the middle of an identifier
	}
	rest := quotes.ReplaceAllString(text, " ")
	if q.loose = q.addWords(rest, common, true); len(q.terms) == 0 {
		q.loose = q.addWords(rest, nil, true)
	}
	if len(q.terms) == 0 && len(q.phrases) == 0 { // signs alone, such as "->", are in no word
		q.phrases = []phrase{newPhrase(text)}
	}
	q.chooseFragments()
	return q
}

// addWords makes terms of a text's words, but for the ignored ones, and returns them.
func (q *query) addWords(text string, ignored wordSet, withParts bool) (added termSet) {
	eachWord(text, func(word []byte, isPart bool) {
		if ignored[string(word)] || isPart && !withParts || len(q.terms) == maxTerms {
			return
		}
		t := term{word: string(word), stem: stem(string(word))}
		i := slices.IndexFunc(q.terms, func(other term) bool { return other.stem == t.stem })
		if i < 0 {
			i, q.terms = len(q.terms), append(q.terms, t)
		}
		added |= 1 << i
	})
	return added
}

// chooseFragments always takes the longest word, so a note that has every word of the query anywhere is found.
func (q *query) chooseFragments() {
	longest := 0
	for _, t := range q.terms {
		longest = max(longest, utf8.RuneCountInString(t.word))
	}
	for i, t := range q.terms {
		length := utf8.RuneCountInString(t.word)
		q.terms[i].fragment = t.fragment || length >= min(longest, shortestFragment) || length == 1 && firstKind(t.word) == unspaced
	}
}

// mayHavePhrases reports whether a note with these terms is worth reading for the query's phrases.
func (q query) mayHavePhrases(has termSet) bool {
	return len(q.phrases) > 0 && has&q.quoted == q.quoted
}
