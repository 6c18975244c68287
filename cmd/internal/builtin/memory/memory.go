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

// Plugin returns the plugin's registrations for an open vault.
func Plugin(m *ops.Memory) plugin.Plugin {
	n := notes{m}
	return plugin.Plugin{
		ID:       ID,
		Tools:    []plugin.Tool{tool{n}.register()},
		Sections: []plugin.Section{{ID: "memory-index", Render: n.index}},
		Pages:    []plugin.Page{page{n}.register()},
		Services: []plugin.Service{{ID: "synchronizer", Run: m.Vault.Run}},
	}
}

// notes is what the tool, the index and the page share.
type notes struct{ *ops.Memory }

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
func (n notes) summary(r sync.Revision) string {
	body, _ := n.Vault.Text(r)
	return note.Summary(body)
}
