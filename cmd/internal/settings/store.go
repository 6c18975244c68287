package settings

import (
	"cmp"
	"errors"
	"fmt"

	"ohmem/sync"
	"ohmem/sync/hint"
)

// StoreAccount returns the sign-in for a command that reads a store without a vault: the one that is
// named, or with "" the only one. It fails while sync is off on this machine.
func (h *Home) StoreAccount(name string) (Account, error) {
	if name == "" {
		a, err := h.SoleAccount()
		if accounts, _ := h.Accounts(); errors.Is(err, sync.ErrDecision) && a.Remote.URL == "" {
			return a, hint.With(fmt.Errorf("%w: there are several sign-ins (%s) and none is chosen", sync.ErrDecision, names(accounts)),
				"add --account and one of those names")
		}
		return a, err
	}
	if _, set, _ := EnvironmentAccount(); set {
		return Account{}, hint.With(usage{errors.New("OHMEM_REMOTE overrides every saved sign-in")}, "leave out --account, or run `unset OHMEM_REMOTE`")
	}
	if err := h.switchedOff(); err != nil {
		return Account{}, err
	}
	return h.StoredAccount(name)
}

// StoredAccount returns a sign-in by a name that the user has typed.
func (h *Home) StoredAccount(typed string) (Account, error) {
	name, err := accountName(typed)
	if err != nil {
		return Account{}, hint.With(usage{fmt.Errorf("that is not the name of a sign-in: %w", err)}, "use the NAME that you gave to `ohmem login URL --user USER --name NAME`")
	}
	a, err := h.accountNamed(name)
	return a, cmp.Or(err, checkStore(a.Remote))
}

// DerivedProjectID returns the id that a vault here would have if it were given none, or "".
func (v *Vault) DerivedProjectID() string {
	id, err := v.origin().projectID(v.home, v.Root)
	if err != nil {
		return ""
	}
	return id
}
