package setup

import (
	"bytes"
	"encoding/json"
	"strings"
)

// margin is the indentation of the line that holds an offset.
func (d *document) margin(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// unit is the file's step of indentation.
func (d *document) unit() string {
	if all := d.get(nil).members(); len(all) > 0 && d.margin(all[0].start) != "" {
		return d.margin(all[0].start)
	}
	return "  "
}

func (d *document) layout(raw string, offset int, manyLines bool) string {
	if !manyLines {
		return raw
	}
	return indent(raw, d.margin(offset), d.unit())
}

func indent(raw, margin, unit string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(raw), margin, unit) // check finds a value that is not JSON
	return out.String()
}

// quote makes a string literal that both JSON and TOML read.
func quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // every string can be encoded
	return strings.TrimSpace(out.String())
}

const byteOrderMark = "\ufeff"

// endedLike gives new lines the endings that a file has.
func endedLike(file, lines string) string {
	if strings.Contains(file, "\r\n") {
		return strings.ReplaceAll(strings.ReplaceAll(lines, "\r\n", "\n"), "\n", "\r\n")
	}
	return lines
}
