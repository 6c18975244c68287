package hook

import (
	"bytes"
	"os"
	"regexp"
	"slices"
)

// transcriptTail is how many bytes at the end of a transcript are looked at.
const transcriptTail = 4 << 20

// Gemini's transcript has a message on each line. A quotation mark in a message's text is escaped, so
// no text can pass for either of these.
var (
	// summaryAccepted is the reply that Gemini makes up after the summary of a compressed conversation.
	summaryAccepted = []byte(`"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]`)
	hookText        = []byte(`{"text":"<hook_context>`)
	indexHeading    = regexp.MustCompile(`(<hook_context>|\\n)# Memory\\n`)
)

// lostIndex reports whether Gemini has compressed a conversation and has no index in what is left.
// No event tells of that: it sends PreCompress before every request, whether or not it then compresses.
func lostIndex(transcript string) bool {
	text := tail(transcript)
	at := bytes.LastIndex(text, summaryAccepted)
	return at >= 0 && !slices.ContainsFunc(bytes.Split(text[at:], []byte("\n")), hasIndex)
}

func hasIndex(message []byte) bool {
	at := bytes.Index(message, hookText)
	return at >= 0 && indexHeading.Match(message[at:])
}

// tail returns nothing for a file that cannot be read, which costs a session only a second index.
func tail(file string) []byte {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer f.Close()
	text := make([]byte, min(info.Size(), transcriptTail))
	n, _ := f.ReadAt(text, info.Size()-int64(len(text)))
	return text[:n]
}
