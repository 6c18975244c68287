// Package history is the plugin whose page shows revisions and backups, and restores them.
package history

import (
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
)

// Plugin returns the plugin's registrations for an open vault.
func Plugin(m *ops.Memory) plugin.Plugin {
	return plugin.Plugin{ID: "history"}
}
