package engine

import (
	"context"
	"errors"

	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// A text is a body under a name.
type text struct {
	name note.Name
	body note.Hash
}

// rehearse reports what a sync would do. It takes nothing in, sends nothing and pins nothing.
func (r *round) rehearse(ctx context.Context) error {
	incoming := map[text]bool{}
	joining := r.Replica.Position().Count == 0
	exists, err := r.preview(ctx, func(rev note.Revision) {
		incoming[text{note.NameOf(rev.Path), rev.Body}] = true
		if !r.Replica.Knows(rev) {
			if r.Pulled.add(rev); joining && rev.Deleted() {
				delete(r.Pulled, rev.Path)
			}
		}
	})
	if err != nil {
		return err
	}
	for _, rev := range r.Replica.Wanted() {
		r.Pulled.add(rev)
	}
	if r.Joined = exists && r.terms.Pin == (Pin{}); r.PushOnly {
		r.Pulled = nil
	}
	if !r.pushes() {
		r.Republished = nil
		return nil
	}
	r.Created = !exists && joining
	out, err := r.Replica.Outgoing()
	for _, o := range out {
		if len(o.Parents) > 0 || !incoming[text{note.NameOf(o.Path), o.Body}] { // or it would be adopted
			r.Pushed.add(o.Revision)
		}
	}
	return err
}

// preview visits the revisions that catchUp would take in, and reports what it would find lost.
func (r *round) preview(ctx context.Context, visit func(note.Revision)) (exists bool, err error) {
	each := func(entries []manifest.Entry) error {
		for _, entry := range entries {
			rev, err := manifest.ParseEntry(entry)
			if err != nil {
				return err
			}
			visit(rev)
		}
		return nil
	}
	at := r.Replica.Position()
	if !at.Resuming {
		m, err := r.reader().read(ctx, at.ETag)
		if errors.Is(err, store.ErrNotModified) {
			return true, nil
		} else if err == nil {
			err = r.reader().since(ctx, m, at.Position, each)
		}
		if !r.Resume || !errors.Is(err, store.ErrRewritten) {
			return m.tag != "", err
		}
	}
	m, err := r.reader().read(ctx, "")
	if err != nil {
		return false, err
	}
	present, err := r.present(ctx, m, each)
	if err != nil {
		return false, err
	}
	lost, err := r.Replica.Lost(func(id note.ID) bool { return present[id] })
	for _, o := range lost {
		r.Republished.add(o.Revision)
	}
	return m.tag != "", err
}
