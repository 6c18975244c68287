package crypt

import (
	"bytes"
	"errors"
	"testing"

	"filippo.io/age"

	st "ohmem/sync/internal/store/storetest"
)

var fileKey = []byte("sixteen bytes...")

func newPair(t *testing.T) (*age.X25519Identity, keyPair) {
	identity, err := age.GenerateX25519Identity()
	st.Want(t, err, nil)
	pair, err := pairOf(identity)
	st.Want(t, err, nil)
	return identity, pair
}

func wrapped(t *testing.T, r age.Recipient) []*age.Stanza {
	stanzas, err := r.Wrap(fileKey)
	st.Want(t, err, nil)
	return stanzas
}

func TestStanzasAreInterchangeableWithAges(t *testing.T) {
	for range 20 {
		identity, pair := newPair(t)
		for reader, writer := range map[age.Identity]age.Recipient{identity: pair, pair: identity.Recipient()} {
			if got, err := reader.Unwrap(wrapped(t, writer)); err != nil || !bytes.Equal(got, fileKey) {
				t.Fatalf("%T read %q, %v", reader, got, err)
			}
		}
	}
}

func TestEveryStanzaHasAFreshShare(t *testing.T) {
	_, pair := newPair(t)
	if share := wrapped(t, pair)[0].Args[0]; share == wrapped(t, pair)[0].Args[0] {
		t.Errorf("%s was used twice", share)
	}
}

func TestAMalformedStanzaIsNotTakenForAnotherKey(t *testing.T) {
	_, pair := newPair(t)
	for name, spoil := range map[string]func(*age.Stanza){
		"no share":    func(s *age.Stanza) { s.Args = nil },
		"two shares":  func(s *age.Stanza) { s.Args = append(s.Args, s.Args[0]) },
		"short share": func(s *age.Stanza) { s.Args[0] = s.Args[0][:40] },
		"low order":   func(s *age.Stanza) { s.Args[0] = shareEncoding.EncodeToString(make([]byte, 32)) },
		"long body":   func(s *age.Stanza) { s.Body = append(s.Body, 0) },
	} {
		stanzas := wrapped(t, pair)
		spoil(stanzas[0])
		if _, err := pair.Unwrap(stanzas); err == nil || errors.Is(err, age.ErrIncorrectIdentity) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
