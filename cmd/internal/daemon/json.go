package daemon

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

// WriteJSON writes v and a newline as the API does: any string survives, and an empty list is never
// null. An empty indent keeps it on one line.
func WriteJSON[T any](w io.Writer, v T, indent string) error {
	mapStrings(reflect.ValueOf(&v).Elem(), escapeBytes)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(v)
}

// readJSON reads the next value that [WriteJSON] wrote.
func readJSON[T any](decoder *json.Decoder) (v T, err error) {
	err = decoder.Decode(&v)
	mapStrings(reflect.ValueOf(&v).Elem(), unescapeBytes)
	return v, err
}

// parseRequest is strict, so that a misspelt dry_run cannot become a real run. An empty body is the zero request.
func parseRequest[Request any](body []byte) (none Request, err error) {
	if len(body) == 0 {
		return none, nil
	}
	if !utf8.Valid(body) {
		return none, errors.New(`it is not UTF-8; write such a byte as \u0000 and two hex digits`)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	request, err := readJSON[Request](decoder)
	if err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return none, errors.New("there is more after its end")
	}
	return request, err
}

// mapStrings applies f to every string in v. It copies what v points to, which others may be reading,
// and the copy of a nil slice is an empty one.
func mapStrings(v reflect.Value, f func(string) string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(f(v.String()))
	case reflect.Pointer:
		if !v.IsNil() {
			target := reflect.New(v.Type().Elem())
			target.Elem().Set(v.Elem())
			v.Set(target)
			mapStrings(v.Elem(), f)
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		if v.Type().Elem().Kind() != reflect.Uint8 {
			for i := range v.Len() {
				mapStrings(v.Index(i), f)
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			omitted := strings.Contains(field.Tag.Get("json"), ",omitzero") && value.IsZero()
			if (field.IsExported() || field.Anonymous) && !omitted {
				mapStrings(value, f)
			}
		}
	case reflect.Map, reflect.Interface:
		panic("the API cannot carry a " + v.Type().String())
	}
}

// escapeBytes makes room in JSON for bytes that are not UTF-8, which file names may hold. Such a byte
// travels as NUL, which no name contains, and two hex digits. A NUL in other text travels the same way.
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
