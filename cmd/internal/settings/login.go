package settings

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"ohmem/sync"
	"ohmem/sync/hint"
)

// NewAccount turns login's arguments into a sign-in that a later shell can use, by taking from the
// environment what that shell may lack: static keys or a profile's name, the region and the
// endpoint. Probe its Remote, then pass it to Login. The warning, if any, is for the user.
func NewAccount(name string, r sync.Remote) (a Account, warning string, err error) {
	a.Name, err = accountName(cmp.Or(name, DefaultAccount))
	if err != nil {
		return a, "", usage{err}
	}
	if strings.HasPrefix(strings.ToLower(strings.TrimSpace(r.URL)), "s3:") {
		warning = takeCredentials(&r)
	}
	a.Remote, err = r.Canonical()
	if err != nil {
		return a, "", usage{err}
	}
	return a, warning, checkStore(a.Remote)
}

func takeCredentials(r *sync.Remote) (warning string) {
	r.Region = cmp.Or(r.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	r.Endpoint = cmp.Or(r.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	if r.AccessKeyID != "" {
		return ""
	}
	id, secret, expiring := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN") != ""
	if r.Profile == "" && id != "" && secret != "" && !expiring {
		r.AccessKeyID, r.SecretAccessKey = id, secret
		return ""
	}
	r.Profile = cmp.Or(r.Profile, os.Getenv("AWS_PROFILE"))
	switch {
	case r.Profile == "" && expiring:
		return "the credentials in AWS_SESSION_TOKEN expire, so they were not stored; sign in with --profile or static keys to keep syncing"
	case os.Getenv("AWS_SHARED_CREDENTIALS_FILE") != "" || os.Getenv("AWS_CONFIG_FILE") != "":
		return "the credentials may come from AWS_SHARED_CREDENTIALS_FILE or AWS_CONFIG_FILE, which later shells must set too"
	}
	return ""
}

// Login stores a sign-in, replacing any of its name. It leaves the off switches alone.
func (h *Home) Login(a Account) error {
	texts, flags := remoteFields(&a.Remote)
	return h.edit(h.AccountsFile(), func(d *document) error {
		prefix := "accounts." + a.Name + "."
		for _, f := range texts {
			d.set(prefix+f.key, *f.value)
		}
		for _, key := range slices.Sorted(maps.Keys(flags)) {
			d.set(prefix+key, "true")
			if !*flags[key] {
				d.set(prefix+key, "")
			}
		}
		return nil
	})
}

// signInToForget returns the name that Logout takes a name for.
func (h *Home) signInToForget(name string) (string, error) {
	name = strings.ToLower(name)
	accounts, err := h.Accounts()
	if name == "" && len(accounts) == 1 {
		name = accounts[0].Name
	} else if err == nil && len(accounts) == 0 {
		return "", sync.ErrSignedOut
	}
	name = cmp.Or(name, DefaultAccount)
	if _, err := h.accountNamed(name); errors.Is(err, sync.ErrSignedOut) {
		return "", hint.With(err, "give --name one of %s", names(accounts))
	}
	return name, nil
}

// Logout forgets a sign-in and returns its name. With "" that is the only one, or else the default.
// If there is no such sign-in, the error is a sync.ErrSignedOut.
func (h *Home) Logout(name string) (string, error) {
	name, err := h.signInToForget(name)
	if err != nil {
		return "", err
	}
	return name, h.edit(h.AccountsFile(), func(d *document) error {
		for _, f := range d.fields() {
			if strings.HasPrefix(f.key, "accounts."+name+".") {
				d.remove(f)
			}
		}
		return nil
	})
}

// GlobalAwaits returns the command that would sync the global vault with a sign-in, or "" if there is no
// such vault or it has chosen one.
func (h *Home) GlobalAwaits(a Account) string {
	global := h.projectAt(h.GlobalRoot())
	if i, err := loadIdentity(global.IdentityFile()); err != nil || !hasMemory(global.Root) || i.values[AccountName] != "" {
		return ""
	}
	return global.Command("config", string(AccountName), a.Name)
}
