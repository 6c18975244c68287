package doctor

import (
	"fmt"

	"ohmem/sync"
)

// Screened returns the finding that a report has for a note that is held for what it contains.
func Screened(h sync.Held) Finding {
	return Finding{Probe: Notes, Level: Warn, Message: fmt.Sprintf("held back from sync: %s (%s): %s", h.Path, h.Reason, h.Detail), Remedy: h.Hint}
}
