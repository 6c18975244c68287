package git

import (
	"context"
	"fmt"
	"os"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// checkSigned refuses tip unless a trusted key signed it and every commit since known. With
// nothing known, the tip's signature vouches for the whole tree, and so for commits made before
// signatures were required.
func (r *repo) checkSigned(ctx context.Context, known, tip commit) error {
	culprit, err := r.firstUntrusted(ctx, known, tip)
	if err != nil || culprit == "" {
		return err
	}
	err = fmt.Errorf("%w: commit %.12s is not signed by a key in %s", store.ErrPolicy, culprit, r.config.TrustedKeys)
	return hint.With(err, "if one of your machines made it, have that machine push a commit signed by a key in that file, then run `ohmem sync --resume`; if not, find out who can push to the repository")
}

// checkOwnSignature keeps this machine from pushing what it would itself refuse to pull.
func (r *repo) checkOwnSignature(ctx context.Context, c commit) error {
	culprit, err := r.firstUntrusted(ctx, "", c)
	if err != nil || culprit == "" {
		return err
	}
	err = fmt.Errorf("%w: signed commits are required, and this machine does not sign with a key in %s", store.ErrPolicy, r.config.TrustedKeys)
	return hint.With(err, "set gpg.format=ssh, user.signingKey and commit.gpgSign with `git config --global`, and add the key to that file")
}

func (r *repo) firstUntrusted(ctx context.Context, known, tip commit) (commit, error) {
	if r.config.TrustedKeys == "" {
		return "", nil
	}
	if _, err := os.Stat(r.config.TrustedKeys); err != nil {
		err = fmt.Errorf("%w: signed commits are required, and the trusted keys cannot be read: %w", store.ErrPolicy, err)
		return "", hint.With(err, "put a line `NAME ssh-ed25519 KEY` in that file for each of your machines")
	}
	span := "--max-count=1"
	if known != "" {
		span = "^" + string(known)
	}
	// Only the file confers trust, and not whatever is in the user's OpenPGP or X.509 keyring.
	verifier := r.with("gpg.ssh.allowedSignersFile="+r.config.TrustedKeys, "gpg.openpgp.program=false", "gpg.x509.program=false")
	out, err := verifier.run(ctx, "log", "--format=%G? %H", span, string(tip))
	for line := range strings.Lines(out) {
		if verdict, id, _ := strings.Cut(strings.TrimSpace(line), " "); verdict != "G" {
			return commit(id), nil
		}
	}
	return "", err
}
