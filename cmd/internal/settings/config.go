package settings

import (
	"cmp"
	"fmt"
	"strconv"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A Setting is one key with the value in effect.
type Setting struct {
	Key   Key
	Value string // "" if there is none
	Set   bool   // a file gives it; otherwise it is a default or derived
	Help  string
}

// Defaults describes every setting, the machine's included. A Value is empty if it depends on the vault.
func Defaults() (list []Setting) {
	for _, r := range rules {
		list = append(list, Setting{Key: r.key, Value: r.fallback, Help: r.help})
	}
	return append(list, Setting{Key: Notify, Help: notifyHelp})
}

// List returns every setting.
func (v *Vault) List() ([]Setting, error) {
	list := make([]Setting, len(rules))
	for n, r := range rules {
		var err error
		list[n], err = v.Get(r.key)
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Get returns one setting. An unknown key is an ErrUsage whose hint is the nearest known one.
func (v *Vault) Get(key Key) (Setting, error) {
	r, err := ruleFor(string(key))
	if err != nil {
		return Setting{}, usage{err}
	}
	i, err := v.validIdentity()
	if err != nil {
		return Setting{}, err
	}
	set := i.values
	if r.key.isPreference() {
		if set, err = v.loadPreferences(); err != nil {
			return Setting{}, err
		}
	}
	s := Setting{r.key, set.get(r.key), set[r.key] != "", r.help}
	switch r.key {
	case Author:
		s.Value = v.author(v.projectNow())
	case ProjectID:
		s.Value, _ = v.projectID(i, true)
	case AccountName, Role:
		a, err := v.account(i)
		if err != nil && !waits(err) {
			return s, err
		}
		if r.key == AccountName {
			s.Value = cmp.Or(s.Value, a.Name)
		} else if a.Remote.ReadOnly {
			s.Value = "read-only"
		}
	case TrustedKeys:
		s.Value = v.trustedKeys(i)
	}
	return s, nil
}

// Set changes one setting, or with "" returns it to its default. A wrong key or value is an ErrUsage.
func (v *Vault) Set(key Key, value string) error {
	r, err := ruleFor(string(key))
	if err == nil && value != "" {
		value, err = r.parse(value)
	}
	if err != nil {
		return usage{err}
	}
	value, err = v.complete(r.key, value)
	if err != nil {
		return err
	}
	if r.key.isPreference() {
		return v.setPreference(r.key, value)
	}
	return v.change(func(i identity) (identity, error) {
		if r.key == ProjectID && i.pinned() && value != "" && value != i.pin.Project {
			return i, hint.With(fmt.Errorf("%w: the project id cannot change after the first sync, which used %s", sync.ErrDecision, i.pin.Project),
				"to give it another, run %s", v.startAfresh(v.accountName(i), value))
		}
		return i.with(func(d *document) { d.set(string(r.key), value) })
	})
}

// SetOff sets the vault's own switch. It is kept in identity.local and in its copy, so it outlasts
// the loss of either.
func (v *Vault) SetOff(off bool) error { return v.Set(Enabled, strconv.FormatBool(!off)) }

// complete checks a value against the rest of the machine, and frees it from the current directory.
func (v *Vault) complete(key Key, value string) (string, error) {
	switch {
	case value == "":
	case key == AccountName:
		if _, err := v.home.accountNamed(value); err != nil {
			return "", err
		}
	case key == TrustedKeys && value[0] != '~':
		return paths.Absolute(value)
	}
	return value, nil
}

// setPin records where the first sync went. Nothing changes it afterwards.
func (v *Vault) setPin(pin sync.Pin) error {
	return v.change(func(i identity) (identity, error) {
		if i.pinned() && i.pin != pin {
			return i, hint.With(fmt.Errorf("%w: these notes were first synced as %s to %s", sync.ErrDecision, i.pin.User, i.pin.URL),
				"%s", v.WaysOut(i.pin, pin))
		}
		return i.with(func(d *document) { d.setPin(pin) })
	})
}

// change rewrites the copy and then the project's identity file, if that is still this vault's. A
// daemon outlives the file when the project is cleaned, and must not write into what replaced it.
func (v *Vault) change(edit func(identity) (identity, error)) error {
	return v.home.locked(func() error {
		i, path, err := v.identity()
		if err != nil {
			return err
		}
		i, err = edit(i)
		if err != nil {
			return err
		}
		if err := write(v.copyFile(), i.text); err != nil {
			return err
		}
		return write(path, i.text)
	})
}
