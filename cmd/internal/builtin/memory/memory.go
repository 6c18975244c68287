// Package memory is the plugin that gives agents their notes and people the
// Memory page, and that keeps the vault in sync.
package memory

import (
	"context"
	"time"

	"ohmem/cmd/internal/builtin/index"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// ID names the plugin in plugins.json.
const ID = "memory"

const indexID = "memory-index"

// Plugin returns the plugin's registrations for an open vault.
func Plugin(m *ops.Memory) plugin.Plugin {
	n := notes{m, reader{m.Vault}}
	return plugin.Plugin{
		ID:       ID,
		Tools:    []plugin.Tool{tool{n}.register()},
		Sections: []plugin.Section{{ID: indexID, Render: n.index}},
		Pages:    []plugin.Page{page{n}.register()},
		Services: []plugin.Service{{ID: "synchronizer", Run: m.Vault.Run}},
	}
}

// notes is what the tool, the index and the page share.
type notes struct {
	*ops.Memory
	reader
}

// A source is a vault, or its plain files.
type source interface {
	Notes() []sync.Revision
	Text(sync.Revision) ([]byte, error)
}

// A reader lists notes.
type reader struct{ source source }

func (n notes) index(ctx context.Context) (string, error) {
	n.Vault.Touch()
	if err := n.Vault.Settle(ctx); err != nil {
		return "", err
	}
	return index.Render(index.Vault{
		Status:  n.Status(),
		Notes:   n.Vault.Notes(),
		Summary: n.summary,
		Now:     time.Now(),
	}), nil
}

// summary is empty for a note that has just gone or cannot be read: a list goes on without it.
func (n reader) summary(r sync.Revision) string {
	body, _ := n.source.Text(r)
	return note.Summary(r.Path, body)
}
