package doctor

import (
	"context"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// checkouts speaks only if the repository has more than one vault.
func (e *exam) checkouts(p *settings.Project) { e.warning(Checkouts, p.SecondVault()) }

// origin speaks only if the project's id may lead to the wrong notes, or the store cannot say.
func (e *exam) origin(ctx context.Context, v *settings.Vault) {
	s, err := v.Settings()
	if err != nil {
		return // reported already
	}
	switch m, err := v.CheckOrigin(ctx, s); {
	case m.Found():
		e.add(Origin, Warn, m.Cause(), m.Remedy(s.Pin != sync.Pin{}))
	case err != nil:
		e.add(Origin, Warn, "cannot tell which origins the store's projects have: "+err.Error(), remedy(err))
	}
}
