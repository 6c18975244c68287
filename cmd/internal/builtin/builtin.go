// Package builtin lists the plugins that ship with ohmem.
package builtin

import (
	"ohmem/cmd/internal/builtin/history"
	"ohmem/cmd/internal/builtin/memory"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
)

// Plugins returns the memory and history plugins of an open vault, for
// plugin.NewHost. They call Vault.Settle themselves, once a request, and the
// memory plugin's service is Vault.Run.
func Plugins(m *ops.Memory) []plugin.Plugin {
	return []plugin.Plugin{memory.Plugin(m), history.Plugin(m)}
}
