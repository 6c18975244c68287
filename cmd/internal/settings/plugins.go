package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// Plugins is what plugins.json says. The zero value enables every plugin.
type Plugins struct{ disabled map[string]bool }

// Enabled reports whether no entry disables the plugin with this id.
func (p Plugins) Enabled(id string) bool { return !p.disabled[id] }

// Plugins reads plugins.json, which may be missing. It is cheap and always current.
func (h *Home) Plugins() (Plugins, error) { return h.plugins.load(h.PluginsFile(), parsePlugins) }

func parsePlugins(text []byte) (Plugins, error) {
	p := Plugins{map[string]bool{}}
	if text == nil {
		return p, nil
	}
	if blank(text) {
		return p, errEmpty
	}
	at := func(offset int, err error) error {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n")), err)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return p, at(int(syntax.Offset)-1, syntax)
	}
	list := gjson.ParseBytes(text)
	if inner := member(list, "plugins"); inner.Exists() && !member(list, "id").Exists() {
		list = inner
	} else if list.IsObject() && len(list.Map()) == 0 {
		return p, nil
	}
	var failure error
	take := func(_, entry gjson.Result) bool {
		if err := p.take(entry); err != nil {
			failure = at(entry.Index, err)
		}
		return failure == nil
	}
	if list.IsArray() {
		list.ForEach(take)
	} else {
		take(list, list)
	}
	return p, failure
}

func (p Plugins) take(entry gjson.Result) error {
	id := member(entry, "id")
	if id.Type != gjson.String {
		return errors.New(`expected an entry such as { "id": "memory", "enabled": false }`)
	}
	name := strings.ToLower(strings.TrimSpace(id.Str))
	if name != "memory" && name != "history" { // other programs share the file, with rules of their own
		return nil
	}
	enabled := member(entry, "enabled")
	if !enabled.Exists() {
		for key := range entry.Map() {
			if key = strings.ToLower(key); strings.Contains(key, "abl") {
				return unknownKey(key, []string{"enabled"})
			}
		}
		return nil
	}
	on, err := parseBool(enabled.String())
	if err != nil {
		return fmt.Errorf("enabled cannot be %s: %w", enabled.Raw, err)
	}
	p.disabled[name] = p.disabled[name] || !on
	return nil
}

// member finds an object's key in any case.
func member(object gjson.Result, name string) (found gjson.Result) {
	if object.IsObject() {
		object.ForEach(func(key, value gjson.Result) bool {
			if normalKey(key.Str) == name {
				found = value
			}
			return true
		})
	}
	return found
}
