package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// branch is the Store of one project. It does one thing at a time.
type branch struct {
	config Config
	ref    string
	root   string // the project's path in the tree, ending in a slash

	mu     sync.Mutex
	repo   *repo     // nil until next used
	view   *snapshot // nil until a commit has passed the gate
	vetted commit    // a tip that the caller already knew, which need not be here yet
	staged stage
}

// enter runs do under the lock. A failure that nobody foresaw may be a scratch repository that a
// crash has damaged, so do gets a second try in an empty one.
func (b *branch) enter(ctx context.Context, do func() error) (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.prepare(ctx); err != nil {
		return err
	}
	defer func() { b.reconsider(err) }()
	if err := do(); !errors.As(err, new(*failure)) {
		return err
	}
	if err := b.startAfresh(); err != nil {
		return err
	}
	return do()
}

func (b *branch) prepare(ctx context.Context) (err error) {
	if b.repo != nil || ctx.Err() != nil {
		return ctx.Err()
	}
	b.repo, err = openRepo(ctx, b.config)
	return err
}

// reconsider has the user's ssh command read again after a refusal that a new one may fix.
func (b *branch) reconsider(err error) {
	if errors.Is(err, store.ErrAuth) {
		b.hangUp()
	}
}

func (b *branch) hangUp() {
	if b.repo != nil {
		b.repo.hangUp()
		b.repo = nil
	}
}

func (b *branch) startAfresh() error {
	b.view.close()
	b.view = nil
	return b.repo.clear()
}

func (b *branch) show(c commit) {
	b.view.close()
	b.view, b.vetted = &snapshot{repo: b.repo, commit: c, root: b.root, folders: map[string]map[string]string{}}, c
}

func (b *branch) Manifest(ctx context.Context, known store.ETag) (manifest []byte, tip store.ETag, err error) {
	err = b.enter(ctx, func() error {
		tip, err = b.askTip(ctx)
		if err != nil {
			return err
		}
		if tip == known && known != "" {
			b.vetted = known
			return store.ErrNotModified
		}
		if err := b.advance(ctx, known, tip); err != nil {
			return err
		}
		manifest, err = b.view.read(ctx, store.ManifestKey, store.MaxManifest)
		return err
	})
	if err != nil && !errors.Is(err, store.ErrNotModified) {
		return nil, "", err
	}
	return manifest, tip, err
}

func (b *branch) askTip(ctx context.Context) (commit, error) {
	found, err := b.repo.branches(ctx, b.ref)
	return found[b.ref], err
}

// advance fetches tip and shows it, if it passes the gate.
func (b *branch) advance(ctx context.Context, known, tip commit) error {
	if tip != "" {
		if err := b.repo.fetch(ctx, b.ref, tip); err != nil {
			return err
		}
		if err := b.gate(ctx, known, tip); err != nil {
			return err
		}
		if err := b.staged.settle(func(c commit) (bool, error) { return b.repo.isAncestor(ctx, c, tip) }); err != nil {
			return err
		}
	}
	b.show(tip)
	return nil
}

func (b *branch) gate(ctx context.Context, known, tip commit) error {
	if known != "" {
		extends, err := b.repo.isAncestor(ctx, known, tip)
		if err != nil {
			return err
		}
		if !extends {
			err := fmt.Errorf("%w: branch %s no longer holds commit %.12s", store.ErrRewritten, strings.TrimPrefix(b.ref, "refs/heads/"), known)
			return hint.With(err, "find out who rewound the branch; `ohmem sync --resume` sends the lost changes again")
		}
	}
	return b.repo.checkSigned(ctx, known, tip)
}

// current returns the snapshot that reads should see, fetching it if there is none.
func (b *branch) current(ctx context.Context) (*snapshot, error) {
	if b.view != nil && b.view.commit == b.vetted {
		return b.view, nil
	}
	if b.vetted != "" && b.vetted == b.repo.kept() {
		b.show(b.vetted)
		return b.view, nil
	}
	tip, err := b.askTip(ctx)
	if err == nil {
		err = b.advance(ctx, b.vetted, tip)
	}
	return b.view, err
}

func (b *branch) Destination(ctx context.Context) (url string, err error) {
	err = b.enter(ctx, func() error {
		url, err = b.repo.destination(ctx)
		return err
	})
	return url, err
}

func (b *branch) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.view.close()
	b.staged.drop()
	b.hangUp()
	return nil
}
