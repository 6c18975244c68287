package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"ohmem/sync/hint"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// copiesAtOnce bounds the memory that a copy takes for bodies.
const copiesAtOnce = 16

// ErrSamePlace means that a copy's two ends are one.
var ErrSamePlace = errors.New("the destination is the store that these notes already use")

// A Copy gives one store the history that another has. It needs no vault, and only reads the source.
type Copy struct {
	From, To store.Store

	// Reopen connects to the destination anew, so that nothing is read back from what To has kept.
	Reopen func(context.Context) (store.Store, error)
	// Allowed is asked before each object and each swap, and stops the copy with an error.
	Allowed func() error
	// Admit is asked before each swap too, and may be slow.
	Admit func(context.Context) error

	Seen     []note.ID   // revisions that the source is known to have had
	Folders  []store.Key // of small objects that the log does not name
	Nonce    func() note.ID
	Progress func(stage State, done, total int)
}

// Copied says what a copy did. Package sync says what each field means.
type Copied struct {
	Entries, NewEntries      int
	Texts, NewTexts, Removed int
	Damaged                  []string
	Behind                   bool
}

// Run sends the objects and then the manifest, so the destination is valid wherever it stops. Only
// after that may old text be removed, which until then can be a head's.
func (c Copy) Run(ctx context.Context) (Copied, error) {
	source, destination, err := c.readBoth(ctx)
	if err != nil {
		return Copied{}, err
	}
	objects, err := c.plan(ctx, source, destination.End())
	if err != nil {
		return Copied{}, err
	}
	if err := c.each(ctx, Pushing, objects, c.bring); err != nil {
		return Copied{}, c.explain(ctx, source, err)
	}
	if err := c.publish(ctx, source, destination, objects); err != nil {
		return Copied{}, err
	}
	if err := c.verify(ctx, source.End(), objects); err != nil {
		return Copied{}, err
	}
	copied := summarize(objects)
	copied.Entries, copied.NewEntries = source.End().Count, source.End().Count-destination.End().Count
	copied.Behind, err = c.movedOn(ctx, source)
	return copied, err
}

func (c Copy) readBoth(ctx context.Context) (source, destination reading, err error) {
	if source, err = (reader{c.From, copiesAtOnce}).read(ctx, ""); err != nil {
		return source, destination, fmt.Errorf("the source: %w", err)
	}
	if source.tag == "" {
		err := fmt.Errorf("%w: the source does not have this project", ErrDecision)
		return source, destination, hint.With(err, "run `ohmem sync`, then copy again")
	}
	if destination, err = (reader{c.To, copiesAtOnce}).read(ctx, ""); errors.Is(err, store.ErrKey) || errors.Is(err, manifest.ErrInvalid) {
		err = hint.With(err, "nothing was copied; sign in with the key that the project already uses in that store, or sign in to another folder, prefix or repository")
	}
	if err != nil {
		return source, destination, fmt.Errorf("the destination: %w", err)
	}
	if bytes.Equal(source.data, destination.data) { // no two writes have one nonce
		err = hint.With(fmt.Errorf("%w, under another address or copied file by file", ErrSamePlace), "give --to the name of a sign-in to another store")
	}
	return source, destination, err
}

// publish swaps again after removing, for a store that sends deletions with the manifest.
func (c Copy) publish(ctx context.Context, source, destination reading, objects []copyObject) (err error) {
	tag := destination.tag
	if tag == "" || destination.End() != source.End() || !slices.Equal(destination.Segments, source.Segments) || len(those(objects, sent)) > 0 {
		if tag, err = c.swap(ctx, tag, source.Manifest); err != nil {
			return err
		}
	}
	doomed := those(objects, unwanted)
	if len(doomed) == 0 {
		return nil
	}
	if err := c.each(ctx, Pushing, doomed, func(ctx context.Context, o *copyObject) error { return c.To.Delete(ctx, o.key) }); err != nil {
		return err
	}
	_, err = c.swap(ctx, tag, source.Manifest)
	return err
}

func (c Copy) swap(ctx context.Context, old store.ETag, m manifest.Manifest) (store.ETag, error) {
	data, err := m.Encode(c.Nonce())
	if err = cmp.Or(err, c.Allowed()); err == nil {
		err = c.Admit(ctx)
	}
	if err != nil {
		return "", err
	}
	tag, err := c.To.Swap(ctx, old, data)
	if err != nil {
		return "", fmt.Errorf("the destination: %w", err)
	}
	return tag, nil
}

// explain takes a text that has gone for a lost race if the source has moved on: a purge may have removed it.
func (c Copy) explain(ctx context.Context, source reading, err error) error {
	if errors.As(err, new(gone)) {
		if moved, _ := c.movedOn(ctx, source); moved {
			return fmt.Errorf("the source changed during the copy: %w", store.ErrRace)
		}
	}
	return err
}

func (c Copy) movedOn(ctx context.Context, source reading) (bool, error) {
	if err := c.Allowed(); err != nil {
		return false, err
	}
	now, err := reader{c.From, copiesAtOnce}.read(ctx, source.tag)
	if errors.Is(err, store.ErrNotModified) {
		return false, nil
	}
	return err == nil && now.End() != source.End(), err
}
