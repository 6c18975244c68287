// Package memory is the plugin that gives agents their notes and people the
// Memory page, and that keeps the vault in sync.
package memory

import (
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
)

// ID names the plugin in plugins.json.
const ID = "memory"

// Plugin returns the plugin's registrations for an open vault.
func Plugin(m *ops.Memory) plugin.Plugin {
	return plugin.Plugin{
		ID:       ID,
		Services: []plugin.Service{{ID: "synchronizer", Run: m.Vault.Run}},
	}
}
