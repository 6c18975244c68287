package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// parsedAtOnce bounds the memory that taking in a large push needs.
const parsedAtOnce = 4096

// unanswered marks a swap that may have happened, or may yet.
type unanswered struct{ error }

func (u unanswered) Unwrap() error { return u.error }

// push uploads the bodies of new entries, and then appends them to the log, after any that it lost.
func (r *round) push(ctx context.Context, fresh []ledger.Entry, anyway bool) (err error) {
	r.eventful = true
	if err := errors.Join(r.enter(Committing), r.admit(ctx)); err != nil {
		return err
	}
	if err := r.enter(Pushing); err != nil {
		return err
	}
	r.recordOrigin(ctx)
	if len(r.lost) > 0 {
		if _, err := r.resend(ctx); err != nil {
			return err
		}
	}
	if fresh, err = r.upload(ctx, fresh); err != nil || !anyway && len(fresh)+len(r.lost) == 0 {
		return err
	}
	stillParked := r.parkedBesides(fresh)
	entries := slices.Concat(r.send(r.lost, &r.Republished), r.send(fresh, &r.Pushed))
	next, err := r.extend(ctx, entries)
	if err != nil {
		return err
	}
	if err := r.admit(ctx); err != nil { // again, for the uploads may have taken long
		return err
	}
	if err := r.swap(ctx, next, entries); err != nil {
		return err
	}
	r.parked = stillParked
	return nil
}

// parkedBesides returns the parked entries that are not tied to any of these.
func (r *round) parkedBesides(entries []ledger.Entry) []ledger.Entry {
	if len(r.parked) == 0 {
		return nil // without listing the names of a large push
	}
	_, rest := linked(r.parked, namesOf(entries).touch)
	return rest
}

// upload returns the entries whose text is now in the store, and parks those that wait for the lane.
// One whose text the cache has lost is left out, with those that follow from it.
func (r *round) upload(ctx context.Context, out []ledger.Entry) ([]ledger.Entry, error) {
	waits := func(o ledger.Entry) bool { return o.HasBody() && !r.uploaded[o.ID] }
	var todo []note.Revision
	for _, o := range out {
		if waits(o) {
			todo = append(todo, o.Revision)
		}
	}
	if r.uploaded == nil {
		r.uploaded = map[note.ID]bool{}
	}
	stored := make([]bool, len(todo))
	err := r.moveBodies(ctx, Pushing, todo, r.Requests, func(ctx context.Context, i int) (err error) {
		if stored[i], err = r.putBody(ctx, todo[i]); err == nil && !stored[i] {
			r.Log.Warn("a note cannot be published: the cache has lost its text; run ohmem doctor --deep", "note", todo[i].Path)
		}
		return err
	}, func(i int) { r.uploaded[todo[i].ID] = stored[i] })
	late, out := linked(out, r.notThrough)
	r.parked = append(r.parked, late...)
	return withoutDescendants(out, waits), err
}

// withoutDescendants leaves out the entries that fit, and those that descend from them, which no reader could take in.
func withoutDescendants(entries []ledger.Entry, fits func(ledger.Entry) bool) (rest []ledger.Entry) {
	if !slices.ContainsFunc(entries, fits) {
		return entries
	}
	left := map[note.ID]bool{}
	for _, entry := range entries {
		if fits(entry) || slices.ContainsFunc(entry.Parents, func(id note.ID) bool { return left[id] }) {
			left[entry.ID] = true
		} else {
			rest = append(rest, entry)
		}
	}
	return rest
}

func (r *round) putBody(ctx context.Context, rev note.Revision) (stored bool, err error) {
	body, ok := r.Replica.Body(rev)
	if !ok {
		return false, nil
	}
	err = r.link.Put(ctx, manifest.BodyKey(rev), body)
	return err == nil, err
}

// A sending is what an entry will add to a report.
type sending struct {
	report  *Changes
	path    string
	deleted bool
}

// send returns the entries of out. Each joins the report when it is seen in the log, which after a lost
// reply is only in the next attempt.
func (r *round) send(out []ledger.Entry, report *Changes) (entries []manifest.Entry) {
	if r.sent == nil {
		r.sent = map[note.Hash]sending{}
	}
	for _, o := range out {
		if o.Kind != note.Purge {
			r.sent[note.Sum(o.Entry)] = sending{report, o.Path, o.Deleted()}
		}
		entries = append(entries, o.Entry)
	}
	return entries
}

// manifest returns the log as last read or written.
func (r *round) manifest() (manifest.Manifest, error) {
	if r.log != nil {
		return *r.log, nil
	}
	data, err := r.Replica.LastManifest()
	if err != nil {
		return manifest.Manifest{}, err
	}
	return manifest.Parse(data)
}

func (r *round) extend(ctx context.Context, entries []manifest.Entry) (next reading, err error) {
	if next.Manifest, err = r.manifest(); err != nil {
		return next, err
	}
	if next.Manifest, err = next.Append(entries, r.Replica.NewID(), shelf{ctx, r}); err != nil {
		return next, err
	}
	next.data, err = next.Encode(r.Replica.NewID())
	return next, err
}

func (r *round) swap(ctx context.Context, next reading, entries []manifest.Entry) (err error) {
	next.tag, err = r.link.Swap(ctx, r.tag, next.data)
	if errors.Is(err, store.ErrUnreachable) {
		return unanswered{err}
	} else if err != nil {
		return err
	}
	if r.tag == "" && len(r.lost) == 0 {
		r.Created = true
		r.Log.Info("created the project", "project", r.terms.Target.Project, "remote", r.terms.Target.URL)
	}
	r.tag, r.log, r.lost = next.tag, &next.Manifest, nil
	for some := range slices.Chunk(entries, parsedAtOnce) {
		if err := r.ingest(some, false); err != nil {
			return fmt.Errorf("the push was accepted, but could not be recorded here: %w", err)
		}
	}
	return r.Replica.Arrive(ledger.Position{Position: next.End(), ETag: next.tag}, next.data)
}

// A shelf keeps segments in the store.
type shelf struct {
	ctx   context.Context
	round *round
}

func (s shelf) Get(segment manifest.Segment) ([]byte, error) {
	return s.round.reader().segment(s.ctx, s.round.tag, segment)
}

func (s shelf) Put(segment manifest.Segment, packed []byte) error {
	return s.round.link.Put(s.ctx, segment.Key(), packed)
}
