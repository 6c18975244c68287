package attention

import (
	"strings"

	"ohmem/cmd/internal/lazy"
	"ohmem/cmd/internal/shell"
)

// vaultCommand matches the commands that work on the vault of the directory in which they are run.
var vaultCommand = lazy.Regexp(`\bohmem (sync|status|conflicts|resolve|restore|revert|log|show|diff|blame|sessions|config|init|mount|unmount|` +
	`detach|copy-store|link|unlink|doctor|import|gc|forget)\b`)

// From rewrites the commands in a hint so that they work on the project at root from any directory.
func From(root, hint string) string { return StartedWith("ohmem -C "+shell.Quote(root), hint) }

// StartedWith puts start, such as "ohmem --global", in place of the word ohmem in a hint's commands. As they
// stand, they would change the vault that the reader is in, and not the one that the hint is about.
func StartedWith(start, hint string) string {
	return vaultCommand().ReplaceAllStringFunc(hint, func(command string) string { return start + strings.TrimPrefix(command, "ohmem") })
}
