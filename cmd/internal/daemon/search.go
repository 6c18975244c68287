package daemon

import (
	"context"
	"errors"
	"io/fs"

	"ohmem/cmd/internal/builtin/memory"
	"ohmem/cmd/internal/search"
	"ohmem/cmd/internal/settings"
)

var searchNotes = define("search", 0, func(ctx context.Context, h *holder, r search.Request) ([]search.Hit, error) {
	h.Vault.Touch()
	return h.Search(ctx, r)
})

// Search ranks the notes for a query. It reads the files itself where the vault is out of reach, or is
// held by an earlier version that has no such operation.
func (c Client) Search(ctx context.Context, r search.Request) (hits []search.Hit, err error) {
	if err = c.Project.CheckHome(); err == nil {
		hits, err = Call(ctx, c, searchNotes, r)
	}
	if unknown := errors.Is(err, fs.ErrNotExist) && !errors.Is(err, settings.ErrNoVault); !unknown && !OutOfReach(err) {
		return hits, err
	}
	dir, err := c.PlainFiles(ctx)
	if err != nil {
		return nil, err
	}
	return memory.Folder{FS: dir}.Search(ctx, r)
}
