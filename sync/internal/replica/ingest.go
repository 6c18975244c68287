package replica

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"ohmem/cache"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// A Position is how much of the remote log has been taken in.
type Position struct {
	manifest.Position
	ETag store.ETag `json:"etag"` // of the manifest that ends here, if one is known to
	// Resuming says that the user has accepted a log that does not extend this one. The position
	// stands still until what that log lacks has been published again.
	Resuming bool `json:"resuming"`
}

// Position returns how much of the log has been taken in.
func (r *Replica) Position() Position {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.meta.Position
}

// LastManifest returns the bytes of the manifest that Position names.
func (r *Replica) LastManifest() (data []byte, err error) {
	err = r.locked(func() error {
		data, _ = r.get(cache.Meta, manifestKey)
		return nil
	})
	return data, err
}

// Ingest takes in the next entries of the log, ours or another machine's, and returns those that were
// news. Each is committed together with the position after it.
func (r *Replica) Ingest(entries []manifest.Entry) (news []note.Revision, err error) {
	revisions := make([]note.Revision, len(entries))
	for i, entry := range entries {
		if revisions[i], err = manifest.ParseEntry(entry); err != nil {
			return nil, err
		}
	}
	err = r.locked(func() error {
		for i, rev := range revisions {
			if err := r.room(); err != nil {
				return err
			}
			if fresh, err := r.ingest(rev, entries[i]); err != nil {
				return err
			} else if fresh {
				news = append(news, rev)
			}
			if !r.meta.Resuming {
				r.meta.Position = Position{Position: r.meta.After(entries[i])}
			}
		}
		return nil
	})
	return news, err
}

// Arrive records that everything in a manifest has been taken in. Only now can a file of unknown origin
// be told from a new note.
func (r *Replica) Arrive(at Position, data []byte) error {
	return r.locked(func() error {
		for _, rec := range r.pending.sorted() {
			if err := r.room(); err != nil {
				return err
			}
			if len(rec.published) > 0 {
				r.adopt(rec, func(rev Revision) bool { return !rev.Draft() })
			}
		}
		r.meta.Position = at
		r.put(cache.Meta, manifestKey, append([]byte{}, data...))
		return r.flush()
	})
}

// ingest adds one published revision. Of several entries with one id, the first counts.
func (r *Replica) ingest(entry note.Revision, exact manifest.Entry) (fresh bool, err error) {
	rec := r.record(entry.Path)
	rev, known := r.revision(rec, entry.ID)
	if known && !rev.Draft() {
		return false, nil
	}
	if fresh = !known || rev.skipped(); fresh {
		rev.Revision = entry
	}
	var orphans []note.ID
	if entry.Kind == note.Purge {
		orphans, entry.Supersedes, rev.Supersedes = entry.Supersedes, nil, nil
	}
	heads, err := r.headsAfter(rec, entry, rev)
	if err != nil {
		return false, fmt.Errorf("%w: the entry %s for %q %w", manifest.ErrInvalid, entry.ID, entry.Path, err)
	}
	r.supersede(rec, entry)
	if rev.Seq = r.nextOrder(); rev.Order == 0 {
		rev.Order = rev.Seq
	}
	if rec.published = heads; entry.Kind != note.Purge && !rev.superseded {
		rec.published = append(heads, rev)
	}
	wasTip := slices.ContainsFunc(rec.tips, func(t tip) bool { return t.ID == entry.ID })
	rec.tips = slices.DeleteFunc(rec.tips, func(t tip) bool {
		return t.ID == entry.ID || slices.Contains(entry.Supersedes, t.ID)
	})
	r.putRevision(rec, rev)
	r.put(cache.Entries, string(binary.BigEndian.AppendUint64(nil, rev.Seq)), exact)
	if !fresh || len(entry.Supersedes) > 0 {
		r.retrace(rec)
	}
	if !fresh && !wasTip && !rev.superseded {
		r.revive(rec, rev)
	}
	if entry.Kind == note.Purge {
		r.obeyPurge(rec, orphans)
	}
	r.headsChanged(rec)
	return fresh, nil
}

// headsAfter returns the published heads that an entry leaves, having checked that it can follow them.
func (r *Replica) headsAfter(rec *record, entry note.Revision, rev Revision) ([]Revision, error) {
	heads := slices.DeleteFunc(slices.Clone(rec.published), func(h Revision) bool {
		return slices.Contains(entry.Parents, h.ID) || slices.Contains(entry.Supersedes, h.ID)
	})
	for _, id := range entry.Parents {
		if parent, ok := r.revision(rec, id); !ok || parent.Draft() || parent.Kind == note.Purge {
			return nil, fmt.Errorf("has the parent %s, which does not come before it: a gap or a cycle", id)
		}
	}
	switch {
	case slices.Contains(entry.Supersedes, entry.ID), rev.superseded && len(heads) == 0:
		return nil, errors.New("closes a cycle of parents")
	case rev.Body != entry.Body:
		return nil, errors.New("has the id of a different revision")
	case len(heads) >= note.MaxLinks:
		return nil, fmt.Errorf("gives it more than %d heads", note.MaxLinks)
	case len(rec.published) == 0 && r.total.published >= 2*note.MaxNotes:
		return nil, fmt.Errorf("is far past the limit of %d notes", note.MaxNotes)
	}
	return heads, nil
}

// supersede remembers the drafts that an entry skips. A cloned machine, or a swap that lands late, may
// still publish one of them, and it must not then come back as a head.
func (r *Replica) supersede(rec *record, entry note.Revision) {
	for _, id := range slices.Backward(entry.Supersedes) {
		rev, _ := r.revision(rec, id)
		if rev.Order == 0 {
			rev.ID, rev.Order = id, r.nextOrder()
		}
		if rev.Draft() && !rev.superseded {
			rev.superseded = true
			r.putRevision(rec, rev)
		}
	}
}

// BeginResume accepts that the remote log no longer extends the one last seen.
func (r *Replica) BeginResume() error {
	return r.locked(func() error {
		r.meta.Resuming, r.meta.ETag = true, ""
		r.grow(writeCost)
		return r.flush()
	})
}

// Lost returns the entries that this machine has seen and the log no longer has, exactly as they were
// and in the order seen.
func (r *Replica) Lost(present func(note.ID) bool) (lost []Outgoing, err error) {
	err = r.locked(func() error {
		if err := r.flush(); err != nil {
			return err
		}
		r.each(cache.Entries, "", func(_ string, value []byte) {
			if rev, err := manifest.ParseEntry(value); r.check(err) && !present(rev.ID) {
				// Rule: Resuming publishes the lost entries again.
				lost = append(lost, Outgoing{rev, slices.Clone(value)})
			}
		})
		return nil
	})
	return lost, err
}
