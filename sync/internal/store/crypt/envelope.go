package crypt

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"filippo.io/age"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// An envelope is an age file. Inside is the line "ohmem VERSION KEY MAC", and then the body.
const (
	version  = 1
	ageIntro = "age-encryption.org/"
)

var errNewer = fmt.Errorf("%w: it was encrypted by a newer ohmem", store.ErrPolicy)

// sealer makes and opens the envelopes of one project.
type sealer struct {
	key     *Key
	project string
}

func (s sealer) mac(secret []byte, key store.Key, body []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(s.project + "\x00" + string(key) + "\x00"))
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}

// hide returns the stored name of an object or folder. Each part below the top is replaced by a
// keyed hash of the path so far, so that a folder can still be listed by itself.
func (s sealer) hide(key store.Key) store.Key {
	parts := strings.Split(string(key), "/")
	for i := len(parts) - 1; i > 0; i-- {
		if parts[i] != "" {
			parts[i] = s.mac(s.key.naming, store.Key(strings.Join(parts[:i+1], "/")), nil)[:32]
		}
	}
	return store.Key(strings.Join(parts, "/"))
}

// sealedLimit bounds the envelope of a body of at most limit bytes: the headers, and a 16-byte
// tag for each 64 KiB.
func sealedLimit(limit int64) int64 {
	return max(limit, limit+limit>>12+2048) // limit may be MaxInt64
}

func (s sealer) seal(key store.Key, body []byte) ([]byte, error) {
	sealed := bytes.NewBuffer(make([]byte, 0, sealedLimit(int64(len(body)))))
	w, err := age.Encrypt(sealed, s.key.identity.Recipient())
	if err != nil {
		return nil, err
	}
	_, err1 := fmt.Fprintf(w, "ohmem %d %s %s\n", version, key, s.mac(s.key.binding, key, body))
	_, err2 := w.Write(body)
	err = errors.Join(err1, err2, w.Close())
	return sealed.Bytes(), err
}

// open returns the body in an envelope, and the key that it was sealed under.
func (s sealer) open(sealed []byte) (store.Key, []byte, error) {
	r, size, err := age.DecryptReaderAt(bytes.NewReader(sealed), int64(len(sealed)), s.key.identity)
	if err != nil {
		return "", nil, err
	}
	plain := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), plain); err != nil {
		return "", nil, err
	}
	line, body, _ := bytes.Cut(plain, []byte("\n"))
	fields := strings.SplitN(string(line), " ", 4)
	if len(fields) > 1 && fields[0] == "ohmem" {
		if v, _ := strconv.Atoi(fields[1]); v > version {
			return "", nil, hint.With(errNewer, "upgrade ohmem")
		}
	}
	if len(fields) != 4 || !hmac.Equal([]byte(fields[3]), []byte(s.mac(s.key.binding, store.Key(fields[2]), body))) {
		return "", nil, errors.New("it was not written for this project by a holder of the key")
	}
	return store.Key(fields[2]), body, nil
}

// openAs returns the body in an envelope that must have been sealed under key.
func (s sealer) openAs(key store.Key, sealed []byte) ([]byte, error) {
	found, body, err := s.open(sealed)
	switch {
	case errors.Is(err, errNewer):
		return nil, fmt.Errorf("%s: %w", key, err)
	case err != nil:
		return nil, fmt.Errorf("%s is %w: %w", key, store.ErrDamaged, err)
	case found != key:
		return nil, fmt.Errorf("%s is %w: %s was put in its place", key, store.ErrDamaged, found)
	}
	return body, nil
}

func isSealed(data []byte) bool { return bytes.HasPrefix(data, []byte(ageIntro)) }
