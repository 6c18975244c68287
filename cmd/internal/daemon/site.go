package daemon

import (
	"context"
	"errors"
	"strings"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

// Place implements ops.Site. A settings file that is wrong shows in the vault's own status.
func (h *holder) Place() ops.Place {
	s, _ := h.settings.Settings()
	return ops.Place{
		Dir: h.dir(), Mounted: h.role.Load() == RoleMount,
		Project: s.Project, Remote: s.Remote.URL, User: s.Remote.User, ReadOnly: s.Remote.ReadOnly,
		Off: errors.Is(s.Blocked, sync.ErrOff),
	}
}

// Stopped implements ops.Site. A command holds the vault only when no mount or watcher does.
func (h *holder) Stopped() error {
	if h.role.Load() != RoleCommand {
		return nil
	}
	return h.settings.Stopped()
}

// SendsUnasked implements ops.Site.
func (h *holder) SendsUnasked() bool {
	s, _ := h.settings.Settings()
	return (h.role.Load() == RoleMount || h.role.Load() == RoleWatch) && !s.ManualPush
}

// SetOff implements ops.Site.
func (h *holder) SetOff(off, all bool) error {
	if !all {
		return h.settings.SetOff(off)
	}
	if err := h.home.SetOff(off); err != nil {
		return err
	}
	return notifyOthers(context.Background(), h.home, h.settings.ID)
}

// projectDir returns the directory from which commands reach the vault.
func (h *holder) projectDir() string {
	if project, standard := strings.CutSuffix(h.dir(), "/.oharness/memory"); standard {
		return project
	}
	return h.settings.Root
}

// dir returns the memory directory: for a mount whose project was moved, where it was last seen.
func (h *holder) dir() string {
	if h.mount != nil {
		if dir, ok := h.mount.Dir(); ok {
			h.lastDir.Store(dir)
		}
	}
	return h.lastDir.Load().(string)
}
