package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ohmem/sync/hint"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/store"
)

// segmentsAtOnce bounds the memory that reading a long log takes.
const segmentsAtOnce = 8

// A reader reads the log of a store, with so many requests in flight.
type reader struct {
	store    store.Store
	requests int
}

func (r *round) reader() reader { return reader{r.link, r.Requests} }

// A reading is manifest.json as the store has it. Without one it is the empty log.
type reading struct {
	manifest.Manifest
	data []byte
	tag  store.ETag
}

// read returns the manifest, or store.ErrNotModified while its tag is the known one.
func (r reader) read(ctx context.Context, known store.ETag) (m reading, err error) {
	m.data, m.tag, err = r.store.Manifest(ctx, known)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return reading{}, nil
	case err != nil:
		return m, err
	}
	m.Manifest, err = manifest.Parse(m.data)
	return m, err
}

// since is the ancestor gate. It visits, in runs, the entries that follow a position, unless the log
// does not pass through that position: then it visits none, and returns store.ErrRewritten.
func (r reader) since(ctx context.Context, m reading, from manifest.Position, visit func([]manifest.Entry) error) error {
	if m.End().Count < from.Count {
		return rewritten(m, from)
	}
	passed := false
	run := func(start manifest.Position, entries []manifest.Entry) error {
		seen := max(0, from.Count-start.Count)
		// Rule: The log must extend the one last seen.
		if !passed && start.After(entries[:seen]...) != from {
			return rewritten(m, from)
		}
		passed = true
		return visit(entries[seen:])
	}
	first := slices.IndexFunc(m.Segments, func(s manifest.Segment) bool { return s.Count > from.Count })
	for n := first; n >= 0 && n < len(m.Segments); n += segmentsAtOnce {
		packed, err := r.segments(ctx, m, m.Segments[n:min(n+segmentsAtOnce, len(m.Segments))])
		for i := 0; err == nil && i < len(packed); i++ {
			var entries []manifest.Entry
			if entries, err = m.Open(n+i, packed[i]); err == nil {
				err = run(m.Sealed(n+i), entries)
			}
		}
		if err != nil {
			return err
		}
	}
	return run(m.Sealed(len(m.Segments)), m.Entries)
}

func rewritten(m reading, from manifest.Position) error {
	what := fmt.Sprintf("its log has %d entries, which do not begin with the %d that this machine has seen", m.End().Count, from.Count)
	if m.tag == "" {
		what = fmt.Sprintf("it is empty, and this machine has seen %d entries in it", from.Count)
	}
	return hint.With(fmt.Errorf("%w: %s", store.ErrRewritten, what),
		"nothing here was changed; if the store was emptied or restored, `ohmem sync --resume` publishes what it lost again")
}

func (r reader) segments(ctx context.Context, m reading, segments []manifest.Segment) ([][]byte, error) {
	packed := make([][]byte, len(segments))
	return packed, inParallel(ctx, r.requests, len(segments), func(ctx context.Context, i int) (err error) {
		packed[i], err = r.segment(ctx, m.tag, segments[i])
		return err
	})
}

// segment takes a missing one for a lost race if the manifest has moved on: gc may have removed it.
func (r reader) segment(ctx context.Context, of store.ETag, s manifest.Segment) ([]byte, error) {
	packed, err := r.store.Get(ctx, s.Key(), manifest.MaxSegment)
	if !store.Lacks(err) {
		return packed, err
	}
	if _, _, again := r.store.Manifest(ctx, of); again == nil {
		return nil, store.ErrRace
	} else if !errors.Is(again, store.ErrNotModified) && !errors.Is(again, store.ErrNotFound) {
		return nil, again
	}
	return nil, hint.With(fmt.Errorf("%w: %w", manifest.ErrInvalid, err),
		"restore the store from a good copy, or remove this project's manifest.json; then run `ohmem sync --resume`")
}
