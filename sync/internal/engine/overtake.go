package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// overtake is an exchange in which small notes pass large ones. While large bodies are in the lane it
// goes on exchanging everything else, and each is published or checked out once it is through.
func (r *round) overtake(ctx context.Context) error {
	if r.Requests > 1 {
		r.lane = newLane(ctx)
		defer r.lane.stop()
	}
	for {
		before, eventful := r.snapshot(), r.eventful
		r.eventful = false
		err := r.exchange(ctx, r.composer())
		// A large body can crowd the line until other requests fail, which is no reason to start it again.
		if len(r.lane.transfers) == 0 || err != nil && !errors.Is(err, store.ErrUnreachable) {
			r.eventful = r.eventful || eventful
			return cmp.Or(err, r.lane.err)
		}
		if err := r.showLane(before); err != nil {
			return err
		}
		r.eventful, r.lane.full = true, true
		r.lane.collect(r.lane.all(), time.After(tempoOf(r.terms).poll))
		if r.purpose == polled { // which may have begun with nothing to push
			r.PullOnly = r.Terms().ManualPush
		}
	}
}

func (r *round) composer() composer {
	if !r.pushes() {
		return nil
	}
	return func(ctx context.Context) ([]ledger.Entry, bool, error) {
		out, anyway, err := r.drafts(ctx)
		return r.clearToGo(out), anyway, err
	}
}

// showLane enters the state that says what the round is waiting for.
func (r *round) showLane(before Condition) error {
	err := r.enter(Fetching)
	if len(r.parked) > 0 {
		err = errors.Join(err, r.enter(Committing), r.enter(Pushing))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.omitIfQuiet(before)
	return err
}

// clearToGo returns the parked entries whose bodies are through, and those of out that need not wait.
// Parked entries go as they were composed: a note that is saved faster than it uploads would otherwise never go.
func (r *round) clearToGo(out []ledger.Entry) []ledger.Entry {
	parked := namesOf(r.parked)
	_, out = linked(out, func(rev note.Revision) bool { return parked.touch(rev) || r.lane.full && r.notThrough(rev) })
	_, through := linked(r.parked, r.notThrough)
	return slices.Insert(out, 0, through...)
}

// notThrough reports whether a body has yet to be uploaded by the lane.
func (r *round) notThrough(rev note.Revision) bool { return r.lane.takes(rev) && !r.uploaded[rev.ID] }

// finishTransfersOf comes before the log's next entries are taken in. What was parked for their notes is composed
// afresh, as after a lost race. Their downloads are finished and shown first, because only a head is
// checked out, and a note that changes faster than it downloads would otherwise never be.
func (r *round) finishTransfersOf(entries []manifest.Entry) error {
	if len(r.lane.transfers)+len(r.parked) == 0 {
		return nil
	}
	news := names{}
	for _, entry := range entries {
		rev, err := manifest.ParseEntry(entry)
		if err != nil {
			return err
		}
		news.add(rev)
	}
	outdated, rest := linked(r.parked, news.touch)
	r.parked, r.lane.full = rest, r.lane.full && len(outdated) == 0

	downloads := slices.DeleteFunc(r.lane.all(), func(t *transfer) bool { return t.stage != Fetching || !news.touch(t.Revision) })
	if len(downloads) == 0 {
		return nil
	}
	r.lane.collect(downloads, nil)
	return r.Replica.CheckOut(false)
}

// names is a set of notes.
type names map[note.Name]bool

func namesOf(entries []ledger.Entry) names {
	n := names{}
	for _, entry := range entries {
		n.add(entry.Revision)
	}
	return n
}

func (n names) add(rev note.Revision) {
	n[note.NameOf(rev.Path)] = true
	if rev.Move != "" {
		n[note.NameOf(rev.Move)] = true
	}
}

func (n names) touch(rev note.Revision) bool {
	return n[note.NameOf(rev.Path)] || rev.Move != "" && n[note.NameOf(rev.Move)]
}

// linked divides entries, in their order, into those that match or are tied by names and moves to one
// that does, and the rest. So the halves of a move, and the entries of one note, are published together.
func linked(entries []ledger.Entry, match func(note.Revision) bool) (tied, rest []ledger.Entry) {
	found := names{}
	for known := -1; known != len(found); {
		known = len(found)
		for _, entry := range entries {
			if match(entry.Revision) || len(found) > 0 && found.touch(entry.Revision) {
				found.add(entry.Revision)
			}
		}
	}
	if len(found) == 0 {
		return nil, entries
	}
	for _, entry := range entries {
		if found.touch(entry.Revision) {
			tied = append(tied, entry)
		} else {
			rest = append(rest, entry)
		}
	}
	return tied, rest
}
