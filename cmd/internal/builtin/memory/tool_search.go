package memory

import (
	"context"
	"fmt"
	"math"
	"strings"

	"ohmem/cmd/internal/builtin/index"
	"ohmem/cmd/internal/search"
	"ohmem/sync"
)

// hitsPerCall keeps an answer to about 500 tokens. The right note is nearly always among so many.
const hitsPerCall = 8

func (t tool) find(ctx context.Context, r request) (string, error) { return find(ctx, t.Search, r) }

func find(ctx context.Context, in func(context.Context, search.Request) ([]search.Hit, error), r request) (string, error) {
	from := int(min(r.Offset, math.MaxInt32))
	hits, err := in(ctx, search.Request{Query: r.Query, Folder: r.Path, Limit: from + hitsPerCall + 1})
	switch {
	case err != nil:
		return "", err
	case len(hits) == 0:
		return "No note matches.\n", nil
	case len(hits) <= from:
		return "No more notes match.\n", nil
	}
	var b strings.Builder
	for _, hit := range hits[from:min(from+hitsPerCall, len(hits))] {
		b.WriteString("- " + index.HitLine(hit) + "\n")
	}
	if len(hits) > from+hitsPerCall {
		fmt.Fprintf(&b, "For weaker matches, repeat with offset %d.\n", from+hitsPerCall)
	}
	return b.String(), nil
}

// Search reads every note, since nothing says which have changed since the last time.
func (f Folder) Search(ctx context.Context, r search.Request) ([]search.Hit, error) {
	return new(search.Index).Search(ctx, f, r)
}

// Follow lists every note each time. They have no revisions here, so all get the same stand-in.
func (f Folder) Follow() func() map[string]sync.RevisionID {
	return func() map[string]sync.RevisionID {
		ids := map[string]sync.RevisionID{}
		for _, r := range f.Notes() {
			ids[r.Path] = "file"
		}
		return ids
	}
}

// TooLarge has nothing to name, since Notes leaves out such files.
func (Folder) TooLarge() []string { return nil }
