// Package note reads a note's bytes as text, however they were saved, and turns
// edited text back into bytes of the same form. It is pure.
package note

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

type charset struct {
	name  string
	mark  string // the byte order mark that the note starts with
	codec encoding.Encoding
}

var (
	plain   = charset{"UTF-8", "", unicode.UTF8}
	western = charset{"Windows-1252", "", charmap.Windows1252} // what is called Latin-1 nearly always is
	little  = charset{"UTF-16", "", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	big     = charset{"UTF-16", "", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	marked  = []charset{
		{"UTF-8", "\xef\xbb\xbf", plain.codec},
		{"UTF-32", "\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"UTF-32", "\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"UTF-16", "\xff\xfe", little.codec},
		{"UTF-16", "\xfe\xff", big.codec},
	}
)

// A Text is a note as valid UTF-8 without a byte order mark. Its lines end in
// LF, unless the note mixes line endings, which are then left as they are.
type Text struct {
	String string

	body    []byte
	charset charset
	newline string
}

// Decode never fails: bytes that mean nothing become U+FFFD.
func Decode(body []byte) Text {
	c := detect(body)
	decoded, _ := c.codec.NewDecoder().Bytes(body[len(c.mark):]) // these decoders replace, and never fail
	s := string(decoded)
	newline := "\n"
	switch feeds := strings.Count(s, "\n"); {
	case feeds > 0 && feeds == strings.Count(s, "\r\n"):
		newline = "\r\n"
	case feeds == 0 && strings.Contains(s, "\r"):
		newline = "\r"
	}
	return Text{strings.ReplaceAll(s, newline, "\n"), body, c, newline}
}

func detect(body []byte) charset {
	for _, c := range marked {
		if bytes.HasPrefix(body, []byte(c.mark)) {
			return c
		}
	}
	var zeros [2]int
	head := body[:min(len(body), 512)]
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1]-zeros[0] > len(head)/4:
		return little
	case zeros[0]-zeros[1] > len(head)/4:
		return big
	case utf8.Valid(body) || mostlyUTF8(body):
		return plain
	}
	return western
}

// mostlyUTF8 tells UTF-8 with a damaged character from another encoding.
func mostlyUTF8(body []byte) bool {
	sound := bytes.ToValidUTF8(body, nil)
	return len(sound)-utf8.RuneCount(sound) >= len(body)-len(sound)
}

// Exact reports whether String holds all that the note does, so that it can be
// edited and encoded again without touching anything else.
func (t Text) Exact() bool {
	again, err := t.Encode(t.String)
	return err == nil && bytes.Equal(again, t.body)
}

// Encode returns s in the note's encoding, with its mark and line endings.
func (t Text) Encode(s string) ([]byte, error) {
	return t.extend([]byte(t.charset.mark), s)
}

// Append returns the note's own bytes followed by s, as whole lines.
func (t Text) Append(s string) ([]byte, error) {
	if t.String != "" && !strings.HasSuffix(t.String, "\n") {
		s = "\n" + s
	}
	return t.extend(t.body, strings.TrimSuffix(s, "\n")+"\n")
}

func (t Text) extend(start []byte, s string) ([]byte, error) {
	if t.newline != "\n" {
		s = strings.NewReplacer("\r\n", t.newline, "\n", t.newline).Replace(s)
	}
	encoded, err := t.charset.codec.NewEncoder().Bytes([]byte(s))
	if err != nil {
		return nil, fmt.Errorf("the note is saved as %s, which lacks a character of the new text: %q", t.charset.name, t.lacked(s))
	}
	return slices.Concat(start, encoded), nil
}

// lacked returns the first character of s that the note's encoding does not have.
func (t Text) lacked(s string) string {
	for char := range strings.SplitSeq(s, "") {
		if _, err := t.charset.codec.NewEncoder().String(char); err != nil {
			return char
		}
	}
	return ""
}

// Form names the encoding and line ending, or is empty for plain UTF-8 with LF.
func (t Text) Form() string {
	var parts []string
	if t.charset.name != plain.name {
		parts = append(parts, t.charset.name)
	} else if t.charset.mark != "" {
		parts = append(parts, "UTF-8 with BOM")
	}
	if t.newline != "\n" {
		parts = append(parts, strings.NewReplacer("\r", "CR", "\n", "LF").Replace(t.newline))
	}
	return strings.Join(parts, ", ")
}
