package engine

import (
	"context"
	"errors"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// catchUp takes in whatever the log has gained. If the user has accepted a log that lost entries, it
// finds those instead, provided that they are about to be published again.
func (r *round) catchUp(ctx context.Context, writing bool) error {
	at := r.Replica.Position()
	if r.Resume || at.Resuming && writing { // with no tag, a store vets only its present state
		at.ETag = ""
	}
	err := r.follow(ctx, at)
	if errors.Is(err, store.ErrRewritten) && (r.Resume || at.Resuming) {
		if err = r.Replica.BeginResume(); err == nil {
			err = r.follow(ctx, r.Replica.Position())
		}
	}
	return err
}

func (r *round) follow(ctx context.Context, at ledger.Position) error {
	m, err := r.reader().read(ctx, at.ETag)
	if r.log, r.lost = nil, nil; errors.Is(err, store.ErrNotModified) {
		r.tag = at.ETag
		return r.pin(true)
	} else if err != nil {
		return err
	}
	if r.tag, r.log = m.tag, &m.Manifest; at.Resuming {
		return r.followAfresh(ctx, m, at)
	}
	if m.tag == "" && at.Count == 0 && at.ETag == "" {
		return r.pin(false)
	}
	joining := at.Count == 0
	err = r.reader().since(ctx, m, at.Position, func(entries []manifest.Entry) error {
		if err := r.pin(m.tag != ""); err != nil {
			return err
		}
		return r.receive(entries, joining)
	})
	if err != nil {
		return err
	}
	return r.Replica.Arrive(ledger.Position{Position: m.End(), ETag: m.tag}, m.data)
}

// pin records where the first sync went, before anything is taken from there or sent.
func (r *round) pin(exists bool) error {
	if r.destination == (Pin{}) || r.terms.Pin != (Pin{}) {
		return nil
	}
	to := r.destination
	if r.destination, r.Joined = (Pin{}), exists; exists {
		r.Log.Info("joined the project", "project", to.Project, "remote", to.URL)
	}
	return r.SetPin(to)
}

// receive takes in entries that were read from the store.
func (r *round) receive(entries []manifest.Entry, joining bool) error {
	if err := r.finishTransfersOf(entries); err != nil {
		return err
	}
	return r.ingest(entries, joining)
}

// ingest leaves out of the report what was deleted before this machine joined.
func (r *round) ingest(entries []manifest.Entry, joining bool) error {
	news, err := r.Replica.Ingest(entries)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if s, ours := r.sent[note.Sum(entry)]; ours {
			s.report.set(s.path, s.deleted)
		}
	}
	r.eventful = r.eventful || len(entries) > 0
	for _, rev := range news {
		if rev.Kind == note.Purge { // whose maker takes the text of an entry that the log has lost for an orphan
			r.resent = nil
		}
		if r.Pulled.add(rev); r.PushOnly || joining && rev.Deleted() {
			delete(r.Pulled, rev.Path)
		}
	}
	return nil
}
