package settings

import "cmp"

// values are the settings that a file gives, normalized.
type values map[Key]string

// take checks one line of a file, and adds it.
func (vs values) take(f field) (Key, error) {
	r, err := ruleFor(f.key)
	if err != nil {
		return "", err
	}
	if f.key != string(r.key) {
		return "", unknownKey(f.key, []string{string(r.key)})
	}
	value, err := r.parse(f.value.Value)
	if err == nil {
		vs[r.key] = value
	}
	return r.key, err
}

// get returns a setting, or its default.
func (vs values) get(key Key) string {
	for _, r := range rules {
		if r.key == key {
			return cmp.Or(vs[key], r.fallback)
		}
	}
	return ""
}
