package lines

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// marks are the encodings that a byte order mark announces. A longer mark comes before its prefix.
var marks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	{"\xef\xbb\xbf", encoding.Nop},
	{"", encoding.Nop},
}

// A form is a note taken apart into lines, with what it takes to put it together again.
type form struct {
	mark     string
	encoding encoding.Encoding
	lines    []string // each with its ending, if it has one
	ending   string   // of the first
}

func decode(body []byte) (f form) {
	for _, m := range marks {
		if rest, ok := bytes.CutPrefix(body, []byte(m.mark)); ok {
			f.mark, f.encoding = m.mark, m.encoding
			body, _ = m.encoding.NewDecoder().Bytes(rest) // these replace what they cannot read
			break
		}
	}
	for text := string(body); text != ""; {
		end := len(text)
		if at := strings.IndexAny(text, "\r\n"); at >= 0 {
			end = at + 1
			if strings.HasPrefix(text[at:], "\r\n") {
				end++
			}
			f.ending = cmp.Or(f.ending, text[at:end])
		}
		f.lines, text = append(f.lines, text[:end]), text[end:]
	}
	f.ending = cmp.Or(f.ending, "\n")
	return f
}

func (f form) encode() []byte {
	body, _ := f.encoding.NewEncoder().String(strings.Join(f.lines, ""))
	return []byte(f.mark + body)
}

func bare(line string) string { return strings.TrimRight(line, "\r\n") }

// asUTF8 reads the bytes that are not UTF-8 as Windows-1252, which is what Latin-1 nearly always means.
func asUTF8(line string) string {
	if utf8.ValidString(line) {
		return line
	}
	var b strings.Builder
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		if size == 1 {
			r = charmap.Windows1252.DecodeByte(line[0])
		}
		if size == 1 && r == utf8.RuneError {
			r = rune(line[0]) // so that lines in other encodings stay distinct
		}
		b.WriteRune(r)
		line = line[size:]
	}
	return b.String()
}

// converter returns what turns a line into one of the note's own, since a save may have changed the note's
// encoding. A note that does not show its encoding gets the line's bytes as they were.
func (f form) converter() func(line string) (converted string, fits bool) {
	text := strings.Join(f.lines, "")
	sound := strings.ToValidUTF8(text, "")
	damaged, wide := len(sound) < len(text), utf8.RuneCountInString(sound) < len(sound)
	return func(line string) (string, bool) {
		switch {
		case f.mark != "", wide && !damaged:
			return asUTF8(line), true
		case damaged && !wide && utf8.ValidString(line):
			line, err := charmap.Windows1252.NewEncoder().String(line)
			return line, err == nil
		}
		return line, true
	}
}
