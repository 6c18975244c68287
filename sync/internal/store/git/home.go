// Package git keeps a store in a git repository, one branch for each user and project, by running
// the system's git. It works in a bare repository of its own and never sees the user's checkout.
//
// The manifest's ETag is the commit id. Puts and deletes wait until Swap sends them as one commit,
// and reads see the commit that Manifest or Swap last returned.
package git

import (
	"context"
	"crypto/rand"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ohmem/sync/internal/store"
)

// allRefs starts the name of every branch of a store.
const allRefs = "refs/heads/ohmem/"

// A Config is one user's part of a repository, and implements store.Home.
type Config struct {
	URL, Credentials string // as ParseURL returns them
	User             string
	TrustedKeys      string // an allowed-signers file, if commits must be signed
	Scratch          string // an absolute directory that no other project uses

	patience time.Duration // with a host that makes no progress, if not the usual
}

func (c Config) gitURL() string     { return strings.TrimPrefix(c.URL, "git+") }
func (c Config) repository() string { return filepath.Join(c.Scratch, "store.git") }
func (c Config) refPrefix() string  { return allRefs + refPart(c.User) + "/" }

// Open implements store.Home.
func (c Config) Open(project string) store.Store {
	return &branch{
		config: c,
		ref:    c.refPrefix() + refPart(project),
		root:   store.MemoryDir(refPart(c.User), refPart(project)) + "/",
		staged: stage{dir: c.Scratch},
	}
}

// Projects implements store.Home.
func (c Config) Projects(ctx context.Context) ([]string, error) {
	return c.firstParts(ctx, c.refPrefix(), 1)
}

// Users implements store.Home.
func (c Config) Users(ctx context.Context) ([]string, error) { return c.firstParts(ctx, allRefs, 2) }

// firstParts returns the names that follow a prefix, in the branches that have so many parts after it.
func (c Config) firstParts(ctx context.Context, prefix string, parts int) (names []string, err error) {
	r, err := openRepo(ctx, c)
	if err != nil {
		return nil, err
	}
	defer r.hangUp()
	found, err := r.branches(ctx, prefix+"*")
	for _, ref := range slices.Sorted(maps.Keys(found)) {
		if rest, ok := strings.CutPrefix(ref, prefix); ok && strings.Count(rest, "/") == parts-1 {
			first, _, _ := strings.Cut(rest, "/")
			names = append(names, strings.ReplaceAll(first, "%2E", "."))
		}
	}
	return slices.Compact(names), err
}

// ProbeWrites implements store.Home. Compare-and-swap is part of git's protocol, so a dry run is
// enough. A real branch could not be taken back: in an empty repository it becomes the default.
func (c Config) ProbeWrites(ctx context.Context) error {
	r, err := openRepo(ctx, c)
	if err != nil {
		return err
	}
	defer r.hangUp()
	probe, err := r.commit(ctx, "", func(*importer) error { return nil })
	if err != nil {
		return err
	}
	return r.push(ctx, 0, c.refPrefix()+"probe-"+rand.Text(), "", probe, "--dry-run")
}
