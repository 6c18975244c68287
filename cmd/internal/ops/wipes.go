package ops

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"ohmem/sync"
)

// DescribeWipe says how many notes someone else deleted, and who. The names in it came from the store.
func DescribeWipe(w sync.Wipe) string {
	text := english.Plural(len(w.Notes), "note", "") + " deleted on " + w.Machine
	if w.Author != "" {
		text += " by " + w.Author
	}
	return text
}

// WipeHint gives both ways out of the report of a wipe.
func WipeHint(w sync.Wipe) string {
	return fmt.Sprintf("`ohmem restore --deleted %s` brings them back, and `ohmem sync --confirm-deletes %[1]s` accepts the loss", Short(w.ID))
}
