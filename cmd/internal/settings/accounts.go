package settings

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/sync"
	"ohmem/sync/hint"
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
		*flag, err = parseBool(value)
		if err != nil {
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
