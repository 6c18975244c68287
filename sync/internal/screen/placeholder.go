package screen

import "strings"

const (
	mostUnexplained = 11 // characters; the shortest real token has 16 random ones
	shortestPattern = 4  // characters that count up or repeat
	longestPeriod   = 16 // of a repetition
)

// fillerWords are what people write where a token would be.
var fillerWords = strings.Fields(`
	your the this goes here put paste insert replace change with from not real actual own
	example sample placeholder dummy fake test demo redacted removed hidden masked todo deadbeef foo bar qwerty abc xyz 123
	api key token secret access personal private public value string base64 encoded content project account bot user
	aws github gitlab slack anthropic claude openai stripe google npm age live prod`)

// placeholder reports whether what should be the random part of a token was plainly typed by hand: at least
// two thirds of it is filler, and the rest is too short to be a secret. A real token that runs on into
// filler is therefore still real.
func placeholder(random string) bool {
	if len(random) == 16 && strings.HasSuffix(random, "EXAMPLE") { // as every key in AWS's documentation does
		return true
	}
	s := strings.ToLower(random)
	spare, explained := min(len(s)/3, mostUnexplained), 0
	for i := 0; i < len(s) && spare >= 0; i++ {
		explained = max(explained, i+fillerAt(s, i))
		if i >= explained {
			spare--
		}
	}
	return spare >= 0
}

// fillerAt returns the length of the filler that starts at s[i], or 0.
func fillerAt(s string, i int) (length int) {
	switch rest := s[i:]; {
	case countsUp(rest, 2): // a1b2c3
		length = shortestPattern + 2
	case countsUp(rest, 1) || repeats(s, i):
		length = shortestPattern
	case rest[0] == '-' || rest[0] == '_':
		length = 1
	}
	for _, word := range fillerWords {
		if len(word) > length && strings.HasPrefix(s[i:], word) {
			length = len(word)
		}
	}
	return length
}

// countsUp reports whether s starts by counting, in as many interleaved sequences as the stride.
func countsUp(s string, stride int) bool {
	length := shortestPattern + 2*(stride-1)
	if len(s) < length {
		return false
	}
	for i := stride; i < length; i++ {
		if before := s[i-stride]; s[i] != before+1 && (before != '9' || s[i] != '0') {
			return false
		}
	}
	return true
}

// repeats reports whether what starts at s[i] also started shortly before.
func repeats(s string, i int) bool {
	end := i + shortestPattern
	return end <= len(s) && strings.Contains(s[max(0, i-longestPeriod):end-1], s[i:end])
}
