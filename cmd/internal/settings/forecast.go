package settings

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"ohmem/cmd/internal/paths"
	"ohmem/sync"
)

// A Forecast says what a change to the sign-ins would do.
type Forecast struct {
	Replaced Account // the stored sign-in that a login takes the place of; zero if there is none
	Starts   []Effect
	Stops    []Effect
}

// An Effect is a vault that would start to sync with a store, or would stop sending to one.
type Effect struct {
	Vault      *Vault
	Remote     sync.Remote // afterwards
	ManualPush bool
	Paused     error // why it could not sync afterwards; nil if it could, be it only by reading
}

// ForecastLogin says what storing a sign-in would do. It makes no request. Running says whether a process
// holds the vault with a state directory.
func (h *Home) ForecastLogin(ctx context.Context, a Account, running func(state string) bool) (Forecast, error) {
	accounts, _ := h.Accounts() // no vault syncs while the file is broken, and a login may repair it
	f, err := h.forecast(ctx, accounts, with(accounts, a), running)
	f.Replaced, _ = h.accountNamed(a.Name)
	return f, err
}

// ForecastLogout is ForecastLogin for Logout. A sign-in that is left as the only one is used by every
// vault that has named none.
func (h *Home) ForecastLogout(ctx context.Context, name string, running func(state string) bool) (Forecast, error) {
	name, err := h.signInToForget(name)
	if err != nil {
		return Forecast{}, err
	}
	accounts, _ := h.Accounts() // as for a login
	return h.forecast(ctx, accounts, without(accounts, name), running)
}

func without(accounts []Account, name string) []Account {
	return filter(accounts, func(a Account) bool { return a.Name != name })
}

func with(accounts []Account, a Account) []Account {
	accounts = append(without(accounts, a.Name), a)
	slices.SortFunc(accounts, func(a, b Account) int { return strings.Compare(a.Name, b.Name) })
	return accounts
}

// suppose returns the home as it would be with these sign-ins. It leaves out the one by environment,
// which a mount that another shell started does not have.
func (h *Home) suppose(accounts accountsFile) *Home {
	supposed := &Home{Dir: h.Dir}
	supposed.accounts.supposed = &accounts
	return supposed
}

func (h *Home) supposing() bool { return h.accounts.supposed != nil }

// in returns the same vault as seen from a supposed home.
func (v *Vault) in(h *Home) *Vault {
	same := h.vault(v.ID)
	same.Project = h.projectAt(v.Root)
	return same
}

// Present returns the vaults that are still at their projects, could be restored there, or are running.
// It claims none, so it changes nothing in a project.
func (h *Home) Present(running func(state string) bool) (present []*Vault, err error) {
	vaults, err := h.Vaults()
	for _, known := range vaults {
		v := h.vault(known.ID)
		if v.Project = h.projectAt(known.Root); !known.Gone || running(v.State) || paths.Exists(v.Root) && v.Belongs() {
			present = append(present, v)
		}
	}
	return present, err
}

func (h *Home) forecast(ctx context.Context, before, after []Account, running func(string) bool) (f Forecast, err error) {
	vaults, err := h.Present(running)
	now, then := h.suppose(before), h.suppose(after)
	for _, v := range vaults {
		was, will := v.in(now).outlook(ctx), v.in(then).outlook(ctx)
		will.Vault = v
		switch {
		case will.startsAfter(was):
			f.Starts = append(f.Starts, will)
		case will.stopsAfter(was):
			f.Stops = append(f.Stops, will)
		}
	}
	return f, cmp.Or(err, ctx.Err())
}

// outlook puts the vault's settings to the checks that a sync makes. The project's id is left out of
// them: a first commit gives a vault one at any time, and a mount may have one from its environment.
func (v *Vault) outlook(ctx context.Context) Effect {
	s, err := v.Settings()
	if err == nil && s.Project == "" && s.Remote.URL != "" && !errors.Is(s.Blocked, sync.ErrOff) {
		s.Blocked = nil
	}
	if s.Project = cmp.Or(s.Pin.Project, s.Project, "unknown"); err == nil {
		err = s.Admit(ctx)
	}
	return Effect{Remote: s.Remote, ManualPush: s.ManualPush, Paused: err}
}

func (e Effect) startsAfter(was Effect) bool {
	a, b := was.Remote, e.Remote
	elsewhere := a.URL != b.URL || a.Endpoint != b.Endpoint || a.User != b.User || !sameKey(a, b)
	return e.Paused == nil && (was.Paused != nil || elsewhere || a.ReadOnly && !b.ReadOnly)
}

func (e Effect) stopsAfter(was Effect) bool {
	return was.Paused == nil && (e.Paused != nil || e.Remote.ReadOnly && !was.Remote.ReadOnly)
}
