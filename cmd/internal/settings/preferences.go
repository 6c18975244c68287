package settings

import (
	"fmt"
	"path/filepath"

	"ohmem/sync/hint"
)

// A vault's preferences are the settings that its state directory keeps. A daemon of an earlier version may
// still be running, and it would stop syncing if it found one of them in identity.local.

func (k Key) isPreference() bool { return k == Author || k == Attribution }

func misplaced(key Key) error {
	return hint.With(fmt.Errorf("%s does not belong in this file", key), "delete that line, and set it with `ohmem config`")
}

func (v *Vault) preferencesFile() string { return filepath.Join(v.State, "settings.yaml") }

func (v *Vault) loadPreferences() (values, error) {
	return v.preferences.load(v.preferencesFile(), parsePreferences)
}

func parsePreferences(text []byte) (values, error) {
	if blank(text) {
		return nil, errEmpty
	}
	d, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	set := values{}
	for _, f := range d.fields() {
		if f.key == "version" || f.value.Value == "" {
			continue
		}
		key, err := set.take(f)
		if err == nil && !key.isPreference() {
			err = misplaced(key)
		}
		if err != nil {
			return nil, f.fail(err)
		}
	}
	return set, nil
}

func (v *Vault) setPreference(key Key, value string) error {
	return v.home.edit(v.preferencesFile(), func(d *document) error {
		d.set(string(key), value)
		return nil
	})
}
