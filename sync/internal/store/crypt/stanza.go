package crypt

import (
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"filippo.io/age"
	"golang.org/x/crypto/chacha20poly1305"
)

const (
	stanzaType  = "X25519"
	stanzaLabel = "age-encryption.org/v1/X25519"
	fileKeySize = 16
)

var (
	shareEncoding = base64.RawStdEncoding.Strict()
	bech32Data    = base32.NewEncoding("QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L").WithPadding(base32.NoPadding)

	// A wrapping key is used once, so the format fixes its nonce.
	zeroNonce = make([]byte, chacha20poly1305.NonceSize)
)

// A keyPair writes and reads age's standard X25519 stanza. Age's own types do the same with twice
// the curve arithmetic, and for a small note that arithmetic is most of the cost of encryption.
type keyPair struct{ private *ecdh.PrivateKey }

// pairOf reads the secret that age has checked, and gives out only as text.
func pairOf(identity *age.X25519Identity) (keyPair, error) {
	const checksum = 6
	text := strings.TrimPrefix(identity.String(), "AGE-SECRET-KEY-1")
	secret, err := bech32Data.DecodeString(text[:len(text)-checksum])
	if err != nil {
		return keyPair{}, err
	}
	private, err := ecdh.X25519().NewPrivateKey(secret)
	return keyPair{private}, err
}

// Wrap implements age.Recipient.
func (p keyPair) Wrap(fileKey []byte) ([]*age.Stanza, error) {
	ephemeral, err := ecdh.X25519().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	share := ephemeral.PublicKey().Bytes()
	aead, err := p.wrapper(share, ephemeral, p.private.PublicKey())
	if err != nil {
		return nil, err
	}
	body := aead.Seal(nil, zeroNonce, fileKey, nil)
	return []*age.Stanza{{Type: stanzaType, Args: []string{shareEncoding.EncodeToString(share)}, Body: body}}, nil
}

// Unwrap implements age.Identity. An envelope has one stanza, so a store cannot ask for more work.
func (p keyPair) Unwrap(stanzas []*age.Stanza) ([]byte, error) {
	if len(stanzas) != 1 || stanzas[0].Type != stanzaType {
		return nil, age.ErrIncorrectIdentity
	}
	stanza := stanzas[0]
	share, err1 := shareEncoding.DecodeString(strings.Join(stanza.Args, " "))
	ephemeral, err2 := ecdh.X25519().NewPublicKey(share)
	if err1 != nil || err2 != nil || len(stanza.Body) != fileKeySize+chacha20poly1305.Overhead {
		return nil, errors.New("its X25519 stanza is malformed")
	}
	aead, err := p.wrapper(share, p.private, ephemeral)
	if err != nil {
		return nil, err
	}
	fileKey, err := aead.Open(nil, zeroNonce, stanza.Body, nil)
	if err != nil {
		return nil, age.ErrIncorrectIdentity
	}
	return fileKey, nil
}

// wrapper returns the cipher that guards the file key in the stanza with that share.
func (p keyPair) wrapper(share []byte, ours *ecdh.PrivateKey, theirs *ecdh.PublicKey) (cipher.AEAD, error) {
	secret, err := ours.ECDH(theirs) // refuses a point of low order
	if err != nil {
		return nil, err
	}
	key, err := hkdf.Key(sha256.New, secret, slices.Concat(share, p.private.PublicKey().Bytes()), stanzaLabel, chacha20poly1305.KeySize)
	if err != nil {
		return nil, err
	}
	return chacha20poly1305.New(key)
}
