package crypt

import (
	"bytes"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

const maxKeyFile = 64 << 10

// A Key is an age identity and the secrets derived from it. Anyone can encrypt to an identity's
// public half, so it is the derived secrets that name objects and vouch for them.
type Key struct {
	identity                     *age.X25519Identity
	naming, binding, fingerprint []byte
}

// ID returns a fingerprint that is safe to show.
func (k *Key) ID() string { return hex.EncodeToString(k.fingerprint[:8]) }

// GenerateKey writes a new key to a file that must not exist yet.
func GenerateKey(path string) error {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return hint.With(err, "choose another file name: notes may depend on the key in this one")
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "# ohmem key. Keep a copy: nothing else opens the notes in the store.\n%s\n", identity)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// LoadKey reads a file made by GenerateKey or age-keygen.
func LoadKey(path string) (*Key, error) {
	identity, err := readIdentity(path)
	if err != nil {
		err = fmt.Errorf("%w: %w", store.ErrKey, err)
		return nil, hint.With(err, "put your copy of the key at %s; for a new store, `ohmem keygen FILE` makes one", path)
	}
	secret := []byte(identity.String())
	naming, err1 := hkdf.Key(sha256.New, secret, nil, "ohmem 1 naming", sha256.Size)
	binding, err2 := hkdf.Key(sha256.New, secret, nil, "ohmem 1 binding", sha256.Size)
	fingerprint, err3 := hkdf.Key(sha256.New, secret, nil, "ohmem 1 fingerprint", sha256.Size)
	return &Key{identity, naming, binding, fingerprint}, errors.Join(err1, err2, err3)
}

func readIdentity(path string) (*age.X25519Identity, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxKeyFile))
	if err != nil {
		return nil, err
	}
	lines := keyLines(text)
	if len(lines) != 1 {
		return nil, fmt.Errorf("%s must hold one key, and has %d lines that are not comments", path, len(lines))
	}
	identity, err := age.ParseX25519Identity(lines[0])
	if err != nil { // age's message may quote the secret
		return nil, fmt.Errorf("%s does not hold a whole key starting with AGE-SECRET-KEY-1", path)
	}
	return identity, nil
}

// keyLines forgives what pasting from a password manager adds: a BOM, CRLF and spaces.
func keyLines(text []byte) (lines []string) {
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			lines = append(lines, string(line))
		}
	}
	return lines
}
