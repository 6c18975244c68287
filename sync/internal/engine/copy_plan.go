package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ohmem/sync/hint"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// maxUnnamed bounds an object that the log does not name.
const maxUnnamed = 64 << 10

// A copyObject is one object that a copy has to consider.
type copyObject struct {
	key   store.Key
	limit int64
	hash  note.Hash      // zero, until it is read, for one that the log does not name
	text  *manifest.Text // nil unless it is a body

	needed bool // the log is not valid without it
	listed bool // the destination had something under its key
	fate   fate
}

// A fate is what a copy has made of an object.
type fate int

const (
	absent   fate = iota // at both ends
	kept                 // the destination had it whole
	sent                 // from the source
	unwanted             // the destination has text that a purge or gc has removed from the source
	damaged              // old text that neither end has whole
)

// plan lists the objects to consider, unless the source's log does not continue the destination's.
// Whatever else the destination has is left alone: it may belong to a push that is on its way.
func (c Copy) plan(ctx context.Context, source reading, destination manifest.Position) ([]copyObject, error) {
	var tally manifest.Tally
	continues := destination == tally.End
	err := reader{c.From, copiesAtOnce}.eachEntry(ctx, source, func(entry manifest.Entry) error {
		err := tally.Add(entry)
		continues = continues || destination == tally.End
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("the source: %w", err)
	case !tally.HasAll(c.Seen):
		err := fmt.Errorf("%w: the source has lost revisions that this machine has seen in it", ErrDecision)
		return nil, hint.With(err, "nothing was copied; `ohmem sync --resume` publishes them again")
	case !continues:
		err := fmt.Errorf("%w: the destination has history of this project that the source does not", ErrDecision)
		return nil, hint.With(err, "nothing was copied; if other machines have switched to it already, switch this one too and `ohmem import` its old notes; "+
			"otherwise sign in to another folder, prefix or repository")
	}
	unnamed, err := c.unnamedObjects(ctx)
	if err != nil {
		return nil, fmt.Errorf("the source: %w", err)
	}
	objects := append(namedObjects(source.Segments, tally.Texts()), unnamed...)
	return objects, c.markListed(ctx, objects)
}

func namedObjects(segments []manifest.Segment, texts []manifest.Text) (objects []copyObject) {
	for _, s := range segments {
		objects = append(objects, copyObject{key: s.Key(), limit: manifest.MaxSegment, hash: s.Hash, needed: true})
	}
	for i, t := range texts {
		objects = append(objects, copyObject{key: t.Key(), limit: t.Size, hash: t.Hash, text: &texts[i], needed: t.Head})
	}
	return objects
}

func (c Copy) unnamedObjects(ctx context.Context) (objects []copyObject, err error) {
	keys, err := c.keysIn(ctx, c.From, c.Folders)
	for key := range keys {
		objects = append(objects, copyObject{key: key, limit: maxUnnamed})
	}
	return objects, err
}

func (c Copy) markListed(ctx context.Context, objects []copyObject) error {
	keys, err := c.keysIn(ctx, c.To, append([]store.Key{manifest.Objects, manifest.Log}, c.Folders...))
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	for i, o := range objects {
		objects[i].listed = keys[o.key]
	}
	return nil
}

func (c Copy) keysIn(ctx context.Context, s store.Store, folders []store.Key) (map[store.Key]bool, error) {
	keys := map[store.Key]bool{}
	for _, folder := range folders {
		objects, err := s.List(ctx, folder)
		if err = cmp.Or(err, c.Allowed()); err != nil {
			return nil, err
		}
		for _, o := range objects {
			keys[o.Key] = true
		}
	}
	return keys, nil
}

func those(objects []copyObject, fates ...fate) (some []copyObject) {
	for _, o := range objects {
		if slices.Contains(fates, o.fate) {
			some = append(some, o)
		}
	}
	return some
}

func summarize(objects []copyObject) (c Copied) {
	for _, o := range objects {
		switch {
		case o.text == nil:
		case o.fate == kept:
			c.Texts++
		case o.fate == sent:
			c.Texts, c.NewTexts = c.Texts+1, c.NewTexts+1
		case o.fate == unwanted:
			c.Removed++
		case o.fate == damaged:
			c.Damaged = append(c.Damaged, o.String())
		}
	}
	slices.Sort(c.Damaged)
	return c
}

func (o copyObject) String() string {
	if o.text == nil {
		return string(o.key)
	}
	return fmt.Sprintf("%s@%.8s", o.text.Name, o.text.ID)
}
