package memory

import (
	"context"
	"fmt"

	"ohmem/cmd/internal/builtin/note"
)

func (n reader) find(ctx context.Context, r request) (string, error) {
	matches, err := n.search(ctx, n.under(r.Path), r.Query)
	return results(matches, "matching note", r.Offset, func(m match) string {
		if m.line == 0 {
			return note.Name(m.Path)
		}
		return fmt.Sprintf("%s:%d: %s", note.Name(m.Path), m.line, m.excerpt)
	}), err
}
