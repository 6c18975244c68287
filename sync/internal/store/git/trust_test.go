package git

import (
	"os"
	"path/filepath"
	"testing"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

// signWithNewKey has the user sign commits from now on, and returns an allowed-signers file.
func (h *host) signWithNewKey() string {
	st.Need(h.t, "ssh-keygen")
	key := filepath.Join(h.t.TempDir(), "key")
	run(h.t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key)
	h.configure("gpg.format", "ssh")
	h.configure("user.signingKey", key)
	h.configure("commit.gpgSign", "yes")
	public, err := os.ReadFile(key + ".pub")
	st.Want(h.t, err, nil)
	st.Want(h.t, os.WriteFile(key+".allowed", append([]byte("laptop "), public...), 0o600), nil)
	return key + ".allowed"
}

func (h *host) trusting(file string) store.Store {
	c := h.config()
	c.TrustedKeys = file
	return h.open(c)
}

func TestSignedCommitsTravelAndNameNoMachine(t *testing.T) {
	h := newHost(t)
	h.overHTTP()
	before := st.Swap(t, h.machine(), "", "from before signing")
	trusted := h.signWithNewKey()
	a, b := h.trusting(trusted), h.trusting(trusted)
	first := st.Swap(t, a, before, "one")
	st.WantManifest(t, b, "", "one")
	st.Swap(t, a, st.Swap(t, a, first, "two"), "three")
	st.WantManifest(t, b, first, "three")
	want(t, h.git("log", "-1", "--format=%ae %ce", testRef), "ohmem@invalid ohmem@invalid")
}

func TestSigningCanBeTurnedOnWhileSyncRuns(t *testing.T) {
	h := newHost(t)
	s := h.machine()
	first := st.Swap(t, s, "", "unsigned")
	trusted := h.signWithNewKey()
	st.Swap(t, s, first, "signed")
	st.WantManifest(t, h.trusting(trusted), first, "signed")
}

func TestUntrustedCommitsAreRefused(t *testing.T) {
	for name, intrude := range map[string]func(*host){
		"unsigned":    func(h *host) { h.configure("commit.gpgSign", "false") },
		"another key": func(h *host) { h.signWithNewKey() },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			trusted := h.signWithNewKey()
			a, key := h.trusting(trusted), h.git("config", "user.signingKey")
			first := st.Swap(t, a, "", "one")
			intrude(h)
			st.WantHint(t, st.SwapErr(t, h.trusting(trusted), first, "not pushed"), store.ErrPolicy, "commit.gpgSign")
			intruder := h.machine()
			st.Put(t, intruder, "log/x", "lies")
			bad := st.Swap(t, intruder, first, "lies")
			st.Want(t, st.ManifestErr(t, a, first), store.ErrPolicy)
			st.Want(t, st.ManifestErr(t, a, ""), store.ErrPolicy)
			st.Want(t, st.GetErr(t, a, "log/x"), store.ErrNotFound)
			st.Want(t, st.GetErr(t, h.trusting(trusted), "log/x"), store.ErrPolicy)

			h.configure("user.signingKey", key)
			h.configure("commit.gpgSign", "true")
			st.Swap(t, h.machine(), bad, "signed on top")
			st.Want(t, st.ManifestErr(t, a, first), store.ErrPolicy)
			st.WantManifest(t, a, "", "signed on top")
		})
	}
}

func TestMissingKeysAreExplained(t *testing.T) {
	h := newHost(t)
	trusted := h.signWithNewKey()
	first := st.Swap(t, h.machine(), "", "one")
	st.WantHint(t, st.ManifestErr(t, h.trusting(trusted+".missing"), ""), store.ErrPolicy, "ssh-ed25519")
	h.configure("user.signingKey", trusted+".missing")
	st.WantHint(t, st.SwapErr(t, h.machine(), first, "two"), store.ErrAuth, "user.signingKey")
}
