package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/crypt"
	"ohmem/sync/internal/store/folder"
	"ohmem/sync/internal/store/git"
	"ohmem/sync/internal/store/retry"
	"ohmem/sync/internal/store/s3"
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

// respell gives the URL and the endpoint their one spelling.
func (r *Remote) respell() (err error) {
	scheme, rest, _ := strings.Cut(r.URL, "://")
	switch scheme = strings.ToLower(scheme); {
	case scheme == "s3":
		return r.respellBucket(rest)
	case r.Endpoint != "":
		return hint.With(errors.New("only an s3:// store has an endpoint"), "leave out --endpoint, or sign in to s3://BUCKET")
	case scheme == "file":
		rest, err = store.ParseLocalPath(rest)
		r.URL = folder.Home{Dir: rest}.URL()
	case git.IsURL(r.URL):
		var credentials string
		r.URL, credentials, err = git.ParseURL(r.URL, r.InsecureHTTP)
		r.GitCredentials = cmp.Or(credentials, r.GitCredentials)
	default: // not quoted: it may hold a password
		err = hint.With(errors.New("the store's URL must start with file://, s3://, git+ssh://, git+https://, git+file:// or git@"),
			"for a folder write file:///PATH; for a repository put git+ before its URL; for a bucket write s3://BUCKET, with its server in --endpoint")
	}
	return err
}

func (r *Remote) respellBucket(text string) error {
	place, err := s3.ParsePlace(text)
	if err != nil {
		return err
	}
	if (r.AccessKeyID == "") != (r.SecretAccessKey == "") {
		err := fmt.Errorf("%w: only half of an access key is set", store.ErrAuth)
		return hint.With(err, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if r.URL = place.URL(); r.Endpoint != "" {
		r.Endpoint, err = s3.ParseEndpoint(r.Endpoint, r.InsecureHTTP)
	}
	return err
}

// visit returns the user's part of the store for a caller that has no vault, and what to call when it is done.
func (r Remote) visit(ctx context.Context) (home store.Home, leave func(), err error) {
	scratch, err := os.MkdirTemp("", "ohmem-store-")
	if err != nil {
		return nil, nil, err
	}
	leave = func() { os.RemoveAll(scratch) }
	if home, err = r.home(ctx, scratch); err != nil {
		leave()
		return nil, nil, err
	}
	return home, leave, nil
}

// home returns the user's part of the store. Git keeps its bare repository in scratchDir.
func (r Remote) home(ctx context.Context, scratchDir string) (store.Home, error) {
	r, err := r.Canonical()
	if err != nil {
		return nil, err
	}
	switch scheme, rest, _ := strings.Cut(r.URL, "://"); scheme {
	case "file":
		dir, err := store.ParseLocalPath(rest)
		return folder.Home{Dir: dir, User: r.User}, err
	case "s3":
		return r.bucket(ctx, rest)
	default:
		scratch, err := filepath.Abs(scratchDir)
		return git.Config{URL: r.URL, Credentials: r.GitCredentials, User: r.User, TrustedKeys: r.TrustedKeys, Scratch: scratch}, err
	}
}

func (r Remote) bucket(ctx context.Context, text string) (store.Home, error) {
	place, err := s3.ParsePlace(text)
	if err != nil {
		return nil, err
	}
	return s3.New(ctx, s3.Config{
		Place: place, User: r.User, Endpoint: r.Endpoint, Region: r.Region, Profile: r.Profile,
		AccessKeyID: r.AccessKeyID, SecretAccessKey: r.SecretAccessKey,
	})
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

// watch returns a watch on a project, or nil if the store cannot tell of swaps. r must be canonical.
func (r Remote) watch(project string) store.Watch {
	rest, isFolder := strings.CutPrefix(r.URL, "file://")
	dir, err := store.ParseLocalPath(rest)
	if !isFolder || err != nil {
		return nil
	}
	return folder.Home{Dir: dir, User: r.User}.Watch(project)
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
func (r Remote) slowPoll() bool { return git.IsURL(r.URL) }

// GenerateKey writes a new encryption key to path, for its owner only. It never overwrites a file.
func GenerateKey(path string) error { return crypt.GenerateKey(path) }
