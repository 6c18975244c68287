package daemon

import (
	"path/filepath"

	"ohmem/cmd/internal/paths"
)

// Held reports whether a process holds the vault with this state directory, or died holding it.
// It asks that process nothing, so it cannot be kept waiting.
func Held(state string) bool { return paths.Exists(filepath.Join(state, socketName)) }
