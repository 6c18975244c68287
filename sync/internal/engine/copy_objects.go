package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"ohmem/sync/hint"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// each works on the objects side by side, for as long as the copy is allowed.
func (c Copy) each(ctx context.Context, stage State, objects []copyObject, work func(context.Context, *copyObject) error) error {
	var reporting sync.Mutex
	done := 0
	return inParallel(ctx, copiesAtOnce, len(objects), func(ctx context.Context, i int) error {
		if err := c.Allowed(); err != nil {
			return err
		}
		if err := work(ctx, &objects[i]); err != nil {
			return err
		}
		reporting.Lock()
		defer reporting.Unlock()
		done++
		c.Progress(stage, done, len(objects))
		return nil
	})
}

// read returns the object only if it is what the log says it is.
func (o *copyObject) read(ctx context.Context, s store.Store) ([]byte, error) {
	data, err := s.Get(ctx, o.key, o.limit)
	if err == nil && !o.hash.IsZero() && note.Sum(data) != o.hash {
		return nil, fmt.Errorf("%s is %w", o.key, store.ErrDamaged)
	}
	return data, err
}

// bring gives an object its fate, and sends it if the destination should have it and does not.
func (c Copy) bring(ctx context.Context, o *copyObject) error {
	if o.text != nil && o.text.Forgotten { // a purge that was interrupted leaves its text in the source
		o.fate = o.removed()
		return nil
	}
	whole, err := c.arrived(ctx, o)
	if o.fate = kept; err != nil || whole && (o.needed || o.text == nil) {
		return err
	}
	data, err := o.read(ctx, c.From)
	switch {
	case store.Lacks(err):
		return o.doWithout(err, whole)
	case err != nil:
		return fmt.Errorf("the source: %w", err)
	case whole:
		return nil
	}
	o.fate, o.hash = sent, note.Sum(data)
	if err := c.To.Put(ctx, o.key, data); err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	return nil
}

// arrived reports whether the destination has the object whole.
func (c Copy) arrived(ctx context.Context, o *copyObject) (bool, error) {
	if !o.listed {
		return false, nil
	}
	_, err := o.read(ctx, c.To)
	if err != nil && !store.Lacks(err) {
		return false, fmt.Errorf("the destination: %w", err)
	}
	return err == nil, nil
}

// doWithout decides about an object that the source cannot give. Only its absence is taken for a removal.
func (o *copyObject) doWithout(fault error, arrived bool) error {
	switch {
	case o.needed:
		return hint.With(gone{fmt.Errorf("cannot read %s from the source: %w", o, fault)},
			"run `ohmem doctor --deep` on a machine that has the text to upload it again; then copy again")
	case errors.Is(fault, store.ErrNotFound):
		o.fate = o.removed()
	case !arrived:
		o.fate = damaged
	}
	return nil
}

func (o *copyObject) removed() fate {
	if o.listed {
		return unwanted
	}
	return absent
}

// verify reads back the log, and what was sent or removed. What was kept has just been read.
func (c Copy) verify(ctx context.Context, end manifest.Position, objects []copyObject) error {
	to, err := c.Reopen(ctx)
	if err != nil {
		return err
	}
	defer to.Close()
	r := reader{to, copiesAtOnce}
	m, err := r.read(ctx, "")
	if err == nil {
		err = r.since(ctx, m, end, func([]manifest.Entry) error { return nil })
	}
	if err == nil {
		err = c.each(ctx, Fetching, those(objects, sent, unwanted), func(ctx context.Context, o *copyObject) error { return o.check(ctx, to) })
	}
	if store.Lacks(err) || errors.Is(err, store.ErrRewritten) || errors.Is(err, manifest.ErrInvalid) || errors.Is(err, errNotRemoved) {
		return hint.With(fmt.Errorf("the copy does not read back as it was written: %w", err), "copy again, and do not switch any machine to the new store until the copy succeeds")
	}
	return err
}

var errNotRemoved = errors.New("still in the store after its removal")

func (o *copyObject) check(ctx context.Context, s store.Store) error {
	_, err := o.read(ctx, s)
	switch {
	case o.fate == sent:
		return err
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err == nil, store.Lacks(err):
		return fmt.Errorf("%s is %w", o, errNotRemoved)
	}
	return err
}
