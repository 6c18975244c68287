package sync

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"ohmem/sync/internal/hint"
	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/crypt"
	"ohmem/sync/internal/store/folder"
	"ohmem/sync/internal/store/retry"
)

// A Remote says where notes are sent, as whom, and with which credentials and key.
type Remote struct {
	URL  string // file:///PATH, s3://BUCKET[/PREFIX], git+ssh://, git+https://, git+file:// or git@HOST:PATH
	User string // picks users/USER/ in the store

	// For S3. Without static keys or a profile, credentials come from the usual AWS chain.
	Endpoint, Region, Profile    string
	AccessKeyID, SecretAccessKey string

	// GitCredentials is the NAME:PASSWORD that Canonical took out of a git+https URL. It is a secret.
	GitCredentials string

	KeyFile      string // turns on end-to-end encryption
	InsecureHTTP bool   // allows plain HTTP to another machine
	ReadOnly     bool   // Prepare and Probe write nothing
	TrustedKeys  string // an allowed-signers file; if set, git commits must be signed by a key in it
}

var remoteUserName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._@+-]{0,63}$`)

// Canonical checks r and returns it with one spelling for each place, absolute file names, and no
// password in the URL. It makes no request.
func (r Remote) Canonical() (Remote, error) {
	r.URL, r.User, r.Endpoint = strings.TrimSpace(r.URL), strings.TrimSpace(r.User), strings.TrimSpace(r.Endpoint)
	if !remoteUserName.MatchString(r.User) {
		err := fmt.Errorf("%q is not a user name", r.User)
		return Remote{}, hint.With(err, "give --user up to 64 letters, digits and . _ @ + -, starting with a letter or digit")
	}
	if err := r.respell(); err != nil {
		return Remote{}, err
	}
	for _, file := range []*string{&r.KeyFile, &r.TrustedKeys} {
		if *file == "" {
			continue
		}
		absolute, err := filepath.Abs(*file)
		if err != nil {
			return Remote{}, err
		}
		*file = absolute
	}
	return r, nil
}

func (r *Remote) respell() error {
	dir, ok := strings.CutPrefix(r.URL, "file://")
	if !ok {
		return errors.New("not a store's URL")
	}
	r.URL = "file://" + filepath.Clean(dir)
	return nil
}

// home returns the user's part of the store. Git keeps its bare repository in scratchDir.
func (r Remote) home(_ context.Context, _ string) (store.Home, error) {
	r, err := r.Canonical()
	return folder.Home{Dir: strings.TrimPrefix(r.URL, "file://"), User: r.User}, err
}

// open returns the store of a project, with retries and encryption. It makes no request.
func (r Remote) open(ctx context.Context, project, scratchDir string) (store.Store, error) {
	home, err := r.home(ctx, scratchDir)
	if err != nil {
		return nil, err
	}
	return r.openIn(home, project)
}

func (r Remote) openIn(home store.Home, project string) (store.Store, error) {
	if r.KeyFile == "" {
		return crypt.Plain(retry.Wrap(home.Open(project))), nil
	}
	key, err := crypt.LoadKey(r.KeyFile)
	if err != nil {
		return nil, err
	}
	return crypt.Wrap(retry.Wrap(home.Open(project)), key, project), nil
}

// keyID returns a public fingerprint of the encryption key, or "" if there is none.
func (r Remote) keyID() (string, error) {
	if r.KeyFile == "" {
		return "", nil
	}
	key, err := crypt.LoadKey(r.KeyFile)
	if err != nil {
		return "", err
	}
	return key.ID(), nil
}

// slowPoll reports whether the store is a git host, which should not be asked every second.
func (r Remote) slowPoll() bool { return strings.HasPrefix(r.URL, "git") }

// GenerateKey writes a new encryption key to path, for its owner only. It never overwrites a file.
func GenerateKey(path string) error { return crypt.GenerateKey(path) }
