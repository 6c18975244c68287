package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ohmem/sync"
	"ohmem/sync/hint"
)

// EnvironmentAccount returns the sign-in that OHMEM_REMOTE gives, which takes the place of all the
// stored ones. ok is false if that variable is not set.
func EnvironmentAccount() (a Account, ok bool, err error) {
	r := sync.Remote{URL: os.Getenv("OHMEM_REMOTE"), User: os.Getenv("OHMEM_USER"), Endpoint: os.Getenv("OHMEM_ENDPOINT"), KeyFile: os.Getenv("OHMEM_KEY_FILE")}
	if r.URL == "" {
		return a, false, nil
	}
	if r.User == "" {
		return a, true, hint.With(fmt.Errorf("%w: OHMEM_REMOTE is set and OHMEM_USER is not", sync.ErrSignedOut), "set OHMEM_USER to your name in the store")
	}
	r.InsecureHTTP, err = parseBool(cmp.Or(os.Getenv("OHMEM_INSECURE_HTTP"), "false"))
	if err != nil {
		return a, true, fmt.Errorf("OHMEM_INSECURE_HTTP: %w", err)
	}
	a.Remote, err = r.Canonical()
	if err != nil {
		return a, true, fmt.Errorf("the sign-in from OHMEM_REMOTE: %w", err)
	}
	return a, true, nil
}

// account returns the sign-in that the vault uses. The error is a sync.ErrSignedOut if there is
// none, and a sync.ErrDecision if the user has to choose.
func (v *Vault) account(i identity) (Account, error) {
	if v.Global() {
		return v.home.globalAccount(i.values[AccountName])
	}
	a, err := v.home.choose(i.values[AccountName], func(accounts []Account) []Account {
		if chosen := i.choice(accounts); len(chosen) > 0 {
			return chosen
		}
		return v.neighboursChoice(i, accounts)
	})
	if errors.Is(err, sync.ErrDecision) {
		err = hint.With(err, "%s", v.howToChoose(i))
	}
	return a, err
}

// SoleAccount returns the sign-in that a vault without settings would sync with. Where such a vault
// would be blocked, the error is what Settings would give as the reason.
func (h *Home) SoleAccount() (Account, error) {
	if err := h.switchedOff(); err != nil {
		return Account{}, err
	}
	a, err := h.choose("", slices.Clone)
	return a, cmp.Or(err, checkStore(a.Remote))
}

// choose returns the environment's sign-in, else the named one, else the only one that narrow leaves.
func (h *Home) choose(name string, narrow func([]Account) []Account) (Account, error) {
	if a, ok, err := EnvironmentAccount(); ok && !h.supposing() {
		return a, err
	}
	if name != "" {
		return h.accountNamed(name)
	}
	accounts, err := h.Accounts()
	switch {
	case err != nil:
		return Account{}, err
	case len(accounts) == 0:
		return Account{}, hint.With(sync.ErrSignedOut, "run `ohmem login URL --user NAME`")
	case len(accounts) == 1:
		return accounts[0], nil
	}
	if chosen := narrow(accounts); len(chosen) == 1 {
		return chosen[0], nil
	}
	return Account{}, hint.With(fmt.Errorf("%w: there are several sign-ins (%s) and none is chosen for these notes", sync.ErrDecision, names(accounts)),
		"run `ohmem config account NAME`")
}

// choice returns the sign-ins that a vault has chosen, by name or by having synced with them. Of several
// for the pinned place, those with the pinned key are preferred.
func (i identity) choice(accounts []Account) []Account {
	if name := i.values[AccountName]; name != "" {
		return filter(accounts, func(a Account) bool { return a.Name == name })
	}
	there := filter(accounts, func(a Account) bool { return a.leadsTo(i.pin) })
	if len(there) < 2 {
		return there
	}
	if fitting := filter(there, func(a Account) bool { return a.hasKeyOf(i.pin) }); len(fitting) > 0 {
		return fitting
	}
	return there
}

func (a Account) leadsTo(pin sync.Pin) bool {
	return a.Remote.User == pin.User && a.Remote.URL == pin.URL && a.Remote.Endpoint == pin.Endpoint
}

func (a Account) hasKeyOf(pin sync.Pin) bool {
	key, err := a.Remote.KeyFingerprint()
	return err == nil && key == pin.Key
}

func filter(accounts []Account, keep func(Account) bool) []Account {
	return slices.DeleteFunc(slices.Clone(accounts), func(a Account) bool { return !keep(a) })
}

// neighboursChoice returns the sign-ins that this home's other vaults of the same project have chosen.
// One that was set aside has no say, since its choice is what the user left behind.
func (v *Vault) neighboursChoice(i identity, accounts []Account) (chosen []Account) {
	project, err := v.projectID(i, true)
	if err != nil {
		return nil
	}
	vaults, _ := v.home.recorded()
	for _, other := range vaults {
		theirs, _ := other.loadCopy()
		if id, _ := other.storedProjectID(theirs); id == project && !other.SetAside() {
			chosen = append(chosen, theirs.choice(accounts)...)
		}
	}
	slices.SortFunc(chosen, func(a, b Account) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(chosen)
}
