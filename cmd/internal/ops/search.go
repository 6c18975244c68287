package ops

import (
	"context"

	"ohmem/cmd/internal/search"
)

// Search ranks the vault's notes for a query.
func (m *Memory) Search(ctx context.Context, r search.Request) ([]search.Hit, error) {
	return m.Index.Search(ctx, m.Vault, r)
}
