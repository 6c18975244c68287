package daemon

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON has no place for bytes that are not UTF-8, and file names do. Such a byte travels as NUL,
// which no name contains, and two hex digits. A NUL in other text travels the same way.
var dialect = json.JoinOptions(
	json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, s string) error {
		return enc.WriteToken(jsontext.String(escapeBytes(s)))
	})),
	json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, s *string) error {
		var escaped plainString
		err := json.UnmarshalDecode(dec, &escaped)
		*s = unescapeBytes(string(escaped))
		return err
	})),
)

// plainString is decoded the ordinary way.
type plainString string

// WriteJSON writes v and a newline in the API's dialect, in which an empty list is never null.
func WriteJSON[T any](w io.Writer, v T, options ...json.Options) error {
	text, err := json.Marshal(v, dialect, json.JoinOptions(options...))
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

func escapeBytes(s string) string {
	if utf8.ValidString(s) && !strings.Contains(s, "\x00") {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, "\x00%02x", s[0])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

func unescapeBytes(s string) string {
	first, rest, found := strings.Cut(s, "\x00")
	if !found {
		return s
	}
	out := []byte(first)
	for part := range strings.SplitSeq(rest, "\x00") {
		if n, err := strconv.ParseUint(part[:min(2, len(part))], 16, 8); err == nil && len(part) >= 2 {
			out = append(append(out, byte(n)), part[2:]...)
		} else {
			out = append(append(out, 0), part...)
		}
	}
	return string(out)
}
