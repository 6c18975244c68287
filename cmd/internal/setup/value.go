package setup

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// A value is a JSON value with its place in a document. The zero value is one that is missing.
type value struct {
	name   string // its key, or its index in an array
	start  int    // the offset of its key, if it has one
	offset int
	raw    string
}

func (v value) end() int       { return v.offset + len(v.raw) }
func (v value) exists() bool   { return v.raw != "" }
func (v value) isNull() bool   { return v.raw == "" || v.raw == "null" }
func (v value) isObject() bool { return strings.HasPrefix(v.raw, "{") }
func (v value) isArray() bool  { return strings.HasPrefix(v.raw, "[") }

// text is the string that v holds.
func (v value) text() (s string) {
	_ = json.Unmarshal([]byte(v.raw), &s) // any other value has no text
	return s
}

// texts lists the strings in an array.
func (v value) texts() (all []string) {
	for _, m := range v.members() {
		all = append(all, m.text())
	}
	return all
}

func (v value) has(text string) bool { return slices.Contains(v.texts(), text) }

// equals ignores spacing and the order of an object's members.
func (v value) equals(other value) bool {
	mine := v.members()
	if len(mine) == 0 {
		return strings.Join(strings.Fields(v.raw), "") == strings.Join(strings.Fields(other.raw), "") && v.text() == other.text()
	}
	return len(mine) == len(other.members()) && !slices.ContainsFunc(mine, func(m value) bool { return !m.equals(other.member(m.name)) })
}

// members lists the values in an object or an array, as far as it is well formed.
func (v value) members() (all []value) {
	if !v.isObject() && !v.isArray() {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(v.raw))
	_, _ = decoder.Token() // the opening bracket
	for decoder.More() {
		rest := strings.TrimLeft(v.raw[decoder.InputOffset():], ", \t\r\n")
		member := value{name: strconv.Itoa(len(all)), start: v.end() - len(rest)}
		if v.isObject() {
			key, _ := decoder.Token() // after an error, Decode fails too
			member.name, _ = key.(string)
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			break
		}
		member.raw, member.offset = string(raw), v.offset+int(decoder.InputOffset())-len(raw)
		all = append(all, member)
	}
	return all
}

// member returns the value of a name.
func (v value) member(name string) value {
	all := v.members()
	if i := find(all, name); i >= 0 {
		return all[i]
	}
	return value{}
}

// find returns the place of the last member of a name, which is the one that agents heed.
func find(all []value, name string) int {
	for i, m := range slices.Backward(all) {
		if m.name == name {
			return i
		}
	}
	return -1
}
