// Package review has the views in which a person looks at what was changed or deleted, and the actions that
// take it back. The Memory page and the History page both show some of them.
package review

import (
	"maps"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
)

// Views are those of an open vault.
type Views struct{ Memory *ops.Memory }

// Actions returns a page's own actions together with those that these views offer.
func (v Views) Actions(own map[string]plugin.Handler) map[string]plugin.Handler {
	all := map[string]plugin.Handler{undoAction: v.undo, bringBackAction: v.bringBack, undoWipeAction: v.undoWipe, acceptWipeAction: v.acceptWipe}
	maps.Copy(all, own)
	return all
}
