package settings

import (
	"fmt"
	"path/filepath"
	"strconv"
)

const allowOtherKey = "allow_other"

// mountFile says how a vault is mounted. It is in the state directory, where no repository can put it.
func (h *Home) mountFile(id VaultID) string { return filepath.Join(h.state(id), "mount.yaml") }

// AllowOther reports whether a vault's last mount let other users in.
func (h *Home) AllowOther(id VaultID) (bool, error) {
	return new(parsed[bool]).load(h.mountFile(id), func(text []byte) (bool, error) {
		d, err := parseDocument(text)
		if err != nil {
			return false, err
		}
		f, ok := d.find(allowOtherKey)
		if !ok {
			return false, nil
		}
		allow, err := parseBool(f.value.Value)
		if err != nil {
			return false, f.fail(fmt.Errorf("%s cannot be %q: %w", f.key, f.value.Value, err))
		}
		return allow, nil
	})
}

// SetAllowOther records what [Home.AllowOther] reports.
func (h *Home) SetAllowOther(id VaultID, allow bool) error {
	if was, err := h.AllowOther(id); err == nil && was == allow {
		return nil
	}
	return h.edit(h.mountFile(id), func(d *document) error {
		d.set(allowOtherKey, strconv.FormatBool(allow))
		return nil
	})
}
