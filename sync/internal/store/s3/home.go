// Package s3 keeps a store in a bucket on R2, AWS, MinIO or any server that honours conditional
// writes. It is the only importer of the AWS SDK, and leaves retries to its caller.
package s3

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"ohmem/sync/internal/store"
)

// A Home is one user's part of a bucket.
type Home struct {
	Config
	keys      *keyring
	client    *s3.Client
	transport *transport
	direct    direct
}

// New returns the Home that c describes. It makes no request.
func New(ctx context.Context, c Config) (*Home, error) {
	keys := newKeyring(c.askSource)
	client, transport, err := newClient(ctx, c, keys)
	if err != nil {
		return nil, err
	}
	direct, err := newDirect(ctx, client.Options(), keys, c.Bucket)
	if err != nil {
		return nil, err
	}
	return &Home{c, keys, client, transport, direct}, nil
}

// name returns the object name of a path from the top of the store.
func (h *Home) name(dir string) string { return path.Join(h.Prefix, dir) }

// Open implements store.Home.
func (h *Home) Open(project string) store.Store { return h.at(store.MemoryDir(h.User, project)) }

// Projects implements store.Home.
func (h *Home) Projects(ctx context.Context) ([]string, error) {
	return h.folders(ctx, store.ProjectsDir(h.User))
}

// Users implements store.Home.
func (h *Home) Users(ctx context.Context) ([]string, error) { return h.folders(ctx, store.UsersDir) }

func (h *Home) folders(ctx context.Context, dir string) (names []string, err error) {
	defer h.transport.pool.CloseIdleConnections()
	prefix := h.name(dir) + "/"
	err = h.eachPage(ctx, prefix, aws.String("/"), func(page *s3.ListObjectsV2Output) {
		for _, folder := range page.CommonPrefixes {
			names = append(names, path.Base(aws.ToString(folder.Prefix)))
		}
	})
	return names, h.classify(ctx, prefix, err)
}

// ReachesOthers reports whether the credentials may list or read another user's notes. It asks
// about a user who does not exist, so it sees nobody's.
func (h *Home) ReachesOthers(ctx context.Context) (bool, error) {
	defer h.transport.pool.CloseIdleConnections()
	name := h.name(path.Join(store.MemoryDir("nobody-"+rand.Text(), "none"), string(store.ManifestKey)))
	_, err := h.exists(ctx, name)
	if answerOf(err).denied() {
		var object *http.Response
		object, err = h.direct.get(ctx, name, nil)
		if err == nil {
			return true, object.Body.Close()
		}
	}
	if answerOf(err).denied() {
		return false, nil
	}
	err = h.classify(ctx, name, err)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return false, err
	}
	return true, nil
}
