package settings

import (
	"errors"

	"ohmem/sync/hint"
)

// SetWatched is SetMounted for `sync --watch`, which nothing starts again by itself.
func (v *Vault) SetWatched(watched bool) error {
	return v.updateRecord(func(r *record) { r.Watched = watched })
}

// Stopped is for a caller who knows that no mount or watcher is running. It says so if one should be.
func (v *Vault) Stopped() error {
	const dismiss = "`ohmem unmount` says that you meant it to stop"
	switch r, _ := v.loadRecord(); {
	case r.Watched:
		return hint.With(errors.New("background sync has stopped: `ohmem sync --watch` was ended, as by a reboot"),
			"run `ohmem sync --watch` again; "+dismiss)
	case r.Mounted:
		return hint.With(errors.New("background sync has stopped: the mount was ended, as by a reboot"),
			"run `ohmem mount`, and `ohmem setup systemd` to have that done at every login; "+dismiss)
	}
	return nil
}
