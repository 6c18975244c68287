package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/internal/hint"
	"ohmem/sync"
)

// DefaultAccount is the name of a sign-in that was given none.
const DefaultAccount = "default"

// An Account is one sign-in.
type Account struct {
	Name   string      // "" for the sign-in by environment
	Remote sync.Remote // canonical; it may hold secrets
}

// accountsFile is the sign-ins of accounts.yaml, by name.
type accountsFile []Account

// remoteFields ties the keys of a sign-in to the fields of a remote.
func remoteFields(r *sync.Remote) (texts []textField, flags map[string]*bool) {
	return []textField{
			{"url", &r.URL}, {"user", &r.User}, {"endpoint", &r.Endpoint}, {"region", &r.Region}, {"profile", &r.Profile},
			{"access_key_id", &r.AccessKeyID}, {"secret_access_key", &r.SecretAccessKey},
			{"git_credentials", &r.GitCredentials}, {"key_file", &r.KeyFile},
		},
		map[string]*bool{"read_only": &r.ReadOnly, "insecure_http": &r.InsecureHTTP}
}

func (h *Home) parseAccounts(text []byte) (accountsFile, error) {
	d, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	remotes := map[string]*sync.Remote{}
	for _, f := range d.fields() {
		if f.key == "version" {
			continue
		}
		parts := strings.Split(f.key, ".")
		if len(parts) != 3 || parts[0] != "accounts" {
			return nil, f.fail(fmt.Errorf("unknown key %q; a sign-in's keys go under `accounts:` and its name", f.key))
		}
		if _, err := accountName(parts[1]); err != nil {
			return nil, f.fail(err)
		}
		remotes[parts[1]] = cmp.Or(remotes[parts[1]], new(sync.Remote))
		if err := setRemoteField(remotes[parts[1]], parts[2], strings.TrimSpace(f.value.Value)); err != nil {
			return nil, f.fail(err)
		}
	}
	var accounts accountsFile
	for _, name := range slices.Sorted(maps.Keys(remotes)) {
		remotes[name].KeyFile = expand(remotes[name].KeyFile, h.Dir)
		remote, err := remotes[name].Canonical()
		if err != nil {
			return nil, fmt.Errorf("sign-in %s: %w", name, err)
		}
		accounts = append(accounts, Account{name, remote})
	}
	return accounts, nil
}

func setRemoteField(r *sync.Remote, key, value string) (err error) {
	texts, flags := remoteFields(r)
	if flag, ok := flags[key]; ok {
		if *flag, err = parseBool(value); err != nil {
			return fmt.Errorf("%s cannot be %q: %w", key, value, err)
		}
		return nil
	}
	known := slices.Sorted(maps.Keys(flags))
	for _, f := range texts {
		if f.key == key {
			*f.value = value
			return nil
		}
		known = append(known, f.key)
	}
	return unknownKey(key, known)
}

// expand makes absolute a file name that was typed into a settings file in dir.
func expand(name, dir string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = rest
		dir, _ = os.UserHomeDir()
	}
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Accounts lists the stored sign-ins by name.
func (h *Home) Accounts() ([]Account, error) {
	accounts, err := h.accounts.load(h.AccountsFile(), h.parseAccounts)
	return slices.Clone(accounts), err
}

func (h *Home) accountNamed(name string) (Account, error) {
	accounts, err := h.Accounts()
	if err != nil {
		return Account{}, err
	}
	for _, a := range accounts {
		if a.Name == name {
			return a, nil
		}
	}
	err = fmt.Errorf("%w as %s", sync.ErrSignedOut, name)
	if len(accounts) == 0 {
		return Account{}, hint.With(err, "run `ohmem login URL --user NAME --name %s`", name)
	}
	return Account{}, hint.With(err, "run `ohmem login URL --user NAME --name %s`, or choose from %s", name, names(accounts))
}

func names(accounts []Account) string {
	var list []string
	for _, a := range accounts {
		list = append(list, a.Name)
	}
	return strings.Join(list, ", ")
}

// NewAccount turns login's arguments into a sign-in that a later shell can use, by taking from the
// environment what that shell may lack: static keys or a profile's name, the region and the
// endpoint. Probe its Remote, then pass it to Login. The warning, if any, is for the user.
func NewAccount(name string, r sync.Remote) (a Account, warning string, err error) {
	if a.Name, err = accountName(cmp.Or(name, DefaultAccount)); err != nil {
		return a, "", usage{err}
	}
	if strings.HasPrefix(strings.ToLower(strings.TrimSpace(r.URL)), "s3:") {
		warning = takeCredentials(&r)
	}
	if a.Remote, err = r.Canonical(); err != nil {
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

// checkStore refuses a folder store that a file-sync service would copy, since locks do not travel.
func checkStore(r sync.Remote) error {
	if dir, ok := strings.CutPrefix(strings.TrimPrefix(r.URL, "git+"), "file://"); ok {
		if service := CloudService(dir); service != "" {
			return hint.With(fmt.Errorf("the store %s is %w: through %s, two machines could overwrite each other's writes", r.URL, ErrCloud, service),
				"use a disk or network share that every machine mounts, a bucket, or a git host")
		}
	}
	return nil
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
			if d.set(prefix+key, "true"); !*flags[key] {
				d.set(prefix+key, "")
			}
		}
		return nil
	})
}

// Logout forgets a sign-in and returns its name. With "" that is the only one, or else the default.
// If there is no such sign-in, the error is a sync.ErrSignedOut.
func (h *Home) Logout(name string) (string, error) {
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
	return name, h.edit(h.AccountsFile(), func(d *document) error {
		for _, f := range d.fields() {
			if strings.HasPrefix(f.key, "accounts."+name+".") {
				d.remove(f)
			}
		}
		return nil
	})
}
