// Package store says what ohmem needs from storage that the user owns: immutable objects, and one
// manifest that is replaced by compare-and-swap. A Store moves bytes and knows nothing of notes.
package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// MaxManifest is the largest manifest.json that is read or written.
const MaxManifest = 2 << 20

// A Key names an object below a project's memory/ prefix, such as "objects/NOTE/REVISION.md".
type Key string

// An ETag names one state of the manifest. The empty ETag stands for no manifest.
type ETag string

// An Object is one row of a listing.
type Object struct {
	Key      Key
	Size     int64     // as stored
	Modified time.Time // zero where objects only ever appear together with a manifest
}

// A Store holds the remote of one user's project. It is safe for concurrent use.
//
// Put and Delete take effect no later than the next successful Swap on the same Store, so a back
// end may send them together with the manifest. A Swap that fails does not discard them.
type Store interface {
	// Manifest returns the manifest, ErrNotModified while its tag is still known, or ErrNotFound.
	Manifest(ctx context.Context, known ETag) ([]byte, ETag, error)

	// Swap replaces the manifest if its tag is still old, and otherwise returns ErrRace. After any
	// other error it may have happened, or may yet, so it is never repeated.
	Swap(ctx context.Context, old ETag, manifest []byte) (ETag, error)

	// Get returns an object, ErrNotFound, or ErrTooLarge without reading much beyond limit.
	Get(ctx context.Context, key Key, limit int64) ([]byte, error)

	// Put stores an object whole, replacing any of that key.
	Put(ctx context.Context, key Key, data []byte) error

	// List returns every object below a folder such as "log/" or "objects/NOTE/", in any order.
	List(ctx context.Context, folder Key) ([]Object, error)

	// Delete removes an object. A missing one is no error.
	Delete(ctx context.Context, key Key) error

	// Destination returns the URL that a write would really reach now. It makes no request.
	Destination(ctx context.Context) (string, error)

	// Close releases connections and drops whatever no Swap has sent.
	Close() error
}

// A Store's errors wrap one of these. Any other error is a failure that nobody foresaw.
var (
	ErrNotFound    = errors.New("not in the store")
	ErrNotModified = errors.New("the manifest has not changed")
	ErrRace        = errors.New("another machine wrote first") // also: too many writes, start again
	ErrTooLarge    = errors.New("larger than the limit")
	ErrDamaged     = errors.New("damaged in the store")
	ErrAuth        = errors.New("the store refused the credentials")
	ErrUnreachable = errors.New("the store is unreachable")
	ErrPolicy      = errors.New("refused by policy")
	ErrRewritten   = errors.New("the store's history was rewritten")
	ErrKey         = errors.New("the encryption key does not fit the store")
)

// Lacks reports whether the store answered, and does not have an object whole.
func Lacks(err error) bool {
	return errors.Is(err, ErrNotFound) || errors.Is(err, ErrDamaged) || errors.Is(err, ErrTooLarge)
}

// ErrThrottled is the ErrUnreachable of a store that asks for a pause.
var ErrThrottled = fmt.Errorf("%w for now", ErrUnreachable)

// ThrottlePause outlasts the strictest limit that is known: R2 takes one write a second to a key.
const ThrottlePause = 1100 * time.Millisecond
