package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"ohmem/cmd/internal/lazy"
)

// pluginIDs are the plugins that have a switch. Other programs share the file, with rules of their own.
var pluginIDs = []string{"memory", "history"}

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
		return fmt.Errorf("line %d: %w", 1+bytes.Count(text[:max(offset, 0)], []byte("\n")), err)
	}
	var file json.RawMessage
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &file)); ok {
		return p, at(int(syntax.Offset)-1, syntax)
	}
	list := pluginList(file)
	var entries []json.RawMessage
	if json.Unmarshal(list, &entries) != nil {
		entries = []json.RawMessage{list}
	}
	offset := bytes.Index(text, list)
	for _, entry := range entries {
		offset += bytes.Index(text[offset:], entry)
		if err := p.add(entry); err != nil {
			return p, at(offset, err)
		}
		offset += len(entry)
	}
	return p, nil
}

// pluginList returns what stands under "plugins", or else the whole file.
func pluginList(file json.RawMessage) json.RawMessage {
	fields := fieldsOf(file)
	if list, ok := fields["plugins"]; ok && !slices.Contains(pluginIDs, scalar(fields["id"])) {
		return list
	}
	return file
}

var namesPlugin = lazy.Regexp(`(?i)"\s*(` + strings.Join(pluginIDs, "|") + `)\s*"`)

// add applies an entry. It ignores whatever it does not know, unless that looks like an attempt to
// switch a plugin off: notes must not go on syncing because of a typing mistake.
func (p Plugins) add(entry json.RawMessage) error {
	fields := fieldsOf(entry)
	id, enabled := scalar(fields["id"]), fields["enabled"]
	if id == "" && (namesPlugin().Match(entry) || enabled != nil && len(fields) == 1) {
		return errors.New(`expected an entry such as { "id": "memory", "enabled": false }`)
	}
	if !slices.Contains(pluginIDs, id) {
		return nil
	}
	if enabled == nil {
		return misspeltSwitch(fields)
	}
	on, err := parseBool(scalar(enabled))
	if err != nil {
		return fmt.Errorf("enabled cannot be %s: %w", enabled, err)
	}
	p.disabled[id] = p.disabled[id] || !on
	return nil
}

// misspeltSwitch refuses the likes of "enable": false and "disabled": true.
func misspeltSwitch(fields map[string]json.RawMessage) error {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		on, err := parseBool(scalar(fields[key]))
		meansOff := "enabled"
		if on {
			meansOff = "disabled"
		}
		if err == nil && levenshtein.ComputeDistance(key[:min(len(key), 100)], meansOff) <= 2 {
			return unknownKey(key, []string{"enabled"})
		}
	}
	return nil
}

// fieldsOf returns an object's members under their keys in lower case. Any other value has none.
func fieldsOf(object json.RawMessage) map[string]json.RawMessage {
	var written map[string]json.RawMessage
	_ = json.Unmarshal(object, &written)
	fields := map[string]json.RawMessage{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		fields[normalKey(key)] = written[key]
	}
	return fields
}

// scalar returns a string's text in lower case, and any other value as it is written.
func scalar(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return normalKey(text)
}
