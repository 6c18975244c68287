package settings

import (
	"fmt"

	"ohmem/sync/hint"
)

// SetWatched is SetMounted for `sync --watch`, which nothing starts again by itself.
func (v *Vault) SetWatched(watched bool) error {
	return v.updateRecord(func(r *record) { r.Watched = watched })
}

// SetWatchedInBackground is SetMounted for the watcher that stands in for a mount where there is no FUSE.
func (v *Vault) SetWatchedInBackground(watched bool) error {
	return v.updateRecord(func(r *record) { r.Mounted, r.Watched, r.Background = false, false, watched })
}

// Stopped is for a caller who knows that no mount or watcher is running. It says so if one should be.
func (v *Vault) Stopped() error {
	ohmem := "ohmem"
	if v.Global() {
		ohmem += " --global"
	}
	stopped := func(what, next string) error {
		return hint.With(fmt.Errorf("background sync has stopped: %s was ended, perhaps by a reboot", what),
			"%s; if you meant it to stop, run `%s unmount` to clear this message", next, ohmem)
	}
	switch r, _ := v.loadRecord(); {
	case r.Watched:
		return stopped("`ohmem sync --watch`", "run `"+ohmem+" sync --watch` again")
	case r.Background:
		return stopped("the watcher", "run `ohmem mount --all`, which restarts it without FUSE")
	case r.Mounted:
		return stopped("the mount", "run `"+ohmem+" mount`, and `ohmem setup systemd` to mount at every login")
	}
	return nil
}
