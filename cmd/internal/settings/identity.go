package settings

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"ohmem/sync"
	"ohmem/sync/hint"
)

// A VaultID names a vault's state directory. It is random, and never leaves the machine.
type VaultID string

func token() string {
	var b [16]byte
	rand.Read(b[:])
	return hex.EncodeToString(b[:])
}

// An identity is what identity.local says.
type identity struct {
	text    []byte
	id      VaultID
	pin     sync.Pin
	values  values
	pattern *regexp.Regexp
	// fault is the first setting that is wrong. It stops sync, but the vault can still be found,
	// mounted and fixed.
	fault error
}

type textField struct {
	key   string
	value *string
}

func pinFields(p *sync.Pin) []textField {
	return []textField{
		{"pin.user", &p.User}, {"pin.url", &p.URL}, {"pin.endpoint", &p.Endpoint},
		{"pin.project", &p.Project}, {"pin.destination", &p.Destination}, {"pin.key", &p.Key},
	}
}

func (d *document) setPin(pin sync.Pin) {
	for _, f := range pinFields(&pin) {
		d.set(f.key, *f.value)
	}
}

func parseIdentity(text []byte) (identity, error) {
	i := identity{text: text, values: values{}}
	d, err := parseDocument(text)
	if err != nil {
		return i, err
	}
	if f, ok := d.find("vault_id"); ok {
		i.id = VaultID(strings.ToLower(d.get("vault_id")))
		if !madeOf(string(i.id), "-") || len(i.id) > 64 {
			return identity{}, hint.With(f.fail(fmt.Errorf("%q is not a valid vault_id", i.id)), "delete that line; ohmem writes it again")
		}
	}
	own := map[string]bool{"version": true, "vault_id": true, globalMark: true}
	for _, f := range pinFields(&i.pin) {
		*f.value, own[f.key] = d.get(f.key), true
	}
	for _, f := range d.fields() {
		if own[f.key] || f.value.Value == "" {
			continue
		}
		if err := i.take(f); err != nil && i.fault == nil {
			i.fault = f.fail(err)
		}
	}
	return i, nil
}

func (i *identity) take(f field) error {
	key, err := i.values.take(f)
	switch {
	case err != nil:
	case key.isPreference():
		return misplaced(key)
	case key == Pattern && i.values[key] != "":
		i.pattern = regexp.MustCompile(i.values[key])
	}
	return err
}

func loadIdentity(path string) (identity, error) {
	return new(parsed[identity]).load(path, parseIdentity)
}

func (i identity) pinned() bool { return i.pin != sync.Pin{} }

func (i identity) get(key Key) string { return i.values.get(key) }

// with returns the identity after change.
func (i identity) with(change func(*document)) (identity, error) {
	text, err := amend(i.text, func(d *document) error { change(d); return nil })
	if err != nil {
		return i, err
	}
	return parseIdentity(text)
}

// as returns the identity under an id, with the pin of its earlier copy if that has one: deleting
// or editing the pin in the project must not send the notes elsewhere.
func (i identity) as(id VaultID, earlier identity) (identity, error) {
	pin := cmp.Or(earlier.pin, i.pin)
	if i.id == id && i.pin == pin {
		return i, nil
	}
	return i.with(func(d *document) {
		d.set("vault_id", string(id))
		d.setPin(pin)
	})
}

// loadSpare reads a file that ohmem keeps for itself and can do without, so damage counts as loss.
func loadSpare[T any](cache *parsed[T], path string, decode func([]byte) (T, error)) (T, error) {
	value, err := cache.load(path, decode)
	if damaged := hint.Of(err) != ""; damaged && !errors.Is(err, errNewer) {
		var none T
		return none, nil
	}
	return value, err
}
