package lines

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// InUTF8 applies a function that understands only UTF-8 to some versions of a note, and gives the result
// their encoding. Versions that would not come back unaltered are passed as they are.
func InUTF8(versions [][]byte, apply func(versions [][]byte) ([]byte, error)) ([]byte, error) {
	mark, codec := encodingOf(versions)
	decoded := make([][]byte, len(versions))
	for i, body := range versions {
		rest, marked := bytes.CutPrefix(body, mark)
		decoded[i], _ = codec.NewDecoder().Bytes(rest) // the comparison finds any failure
		if again, _ := codec.NewEncoder().Bytes(decoded[i]); !bytes.Equal(again, rest) || !marked && len(body) > 0 {
			return apply(versions)
		}
	}
	result, err := apply(decoded)
	if err != nil {
		return nil, err
	}
	result, err = codec.NewEncoder().Bytes(result)
	return append(mark, result...), err
}

// encodingOf takes bytes that are not UTF-8 for Latin-1, which keeps any such encoding's lines apart.
func encodingOf(versions [][]byte) (mark []byte, _ encoding.Encoding) {
	i := slices.IndexFunc(versions, func(body []byte) bool { return !utf8.Valid(body) })
	if i < 0 {
		return nil, encoding.Nop
	}
	if f := decode(versions[i]); f.encoding != encoding.Nop {
		return []byte(f.mark), f.encoding
	}
	return nil, charmap.ISO8859_1
}
