package crypt

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func load(t *testing.T, text string) (*Key, error) {
	file := filepath.Join(t.TempDir(), "key")
	st.Want(t, os.WriteFile(file, []byte(text), 0o600), nil)
	return LoadKey(file)
}

func TestANewKeyIsPrivateAndNeverOverwritten(t *testing.T) {
	file, key := newKey(t)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v, %v", info, err)
	}
	st.WantHint(t, GenerateKey(file), fs.ErrExist, "another file")
	if again, err := LoadKey(file); err != nil || again.ID() != key.ID() {
		t.Errorf("the key changed: %v", err)
	}
}

func TestAPastedKeyIsTheSameKey(t *testing.T) {
	file, key := newKey(t)
	secret := identityIn(t, file).String()
	for _, text := range []string{secret, "\ufeff# mine\r\n\r\n  " + secret + " \r\n"} {
		if pasted, err := load(t, text); err != nil || pasted.ID() != key.ID() {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestABadKeyFileIsExplainedAndNotQuoted(t *testing.T) {
	identity, err := age.GenerateX25519Identity()
	st.Want(t, err, nil)
	secret := identity.String()
	for _, text := range []string{"", secret[:60], identity.Recipient().String(), secret + "\n" + secret} {
		_, err := load(t, text)
		if st.WantHint(t, err, store.ErrKey, "keygen"); strings.Contains(err.Error(), secret[20:40]) {
			t.Errorf("%v quotes the secret", err)
		}
	}
}

// The names and MACs below were computed from the description in the docs, without this package.
func TestTheStoredFormatIsFixed(t *testing.T) {
	key, err := load(t, "AGE-SECRET-KEY-150MQMKARFEL76JG9F5ZA38F9YQDR9TPM0JG8S65X7SZJKHGN7QNSU7NXEJ")
	st.Want(t, err, nil)
	s := sealer{key, "p"}
	for got, want := range map[string]string{
		key.ID():                         "0cf5413c748234bf",
		string(s.hide("objects/n/r.md")): "objects/3255a2d917d9813cd57b581c17ede2e3/c7b38d176800771f6d87175c5579f72f",
		s.mac(key.binding, "objects/n/r.md", []byte("text")): "5a07d3f07d96d1949cc20f8209e5e5229a1f44a5b5a95727d34b617c3c671d29",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
