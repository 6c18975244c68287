package worktree

import (
	"fmt"
	"slices"
	"time"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/settle"
)

// ordinarySave is how long a file may be open before that is worth a word.
const ordinarySave = 500 * time.Millisecond

// keptOpen lists the notes that cannot be captured or checked out until a program closes them. Of two
// entries for a note, the later says more.
func (c *Checkout) keptOpen() (held []hold.Held) {
	for path := range c.busy {
		held = append(held, keptOpen(path, settle.Process{}))
	}
	for _, w := range slices.Backward(c.settler.Lingering(c.now().Add(-ordinarySave))) {
		rec, _ := c.ledger.BaselineAt(w.Path)
		if c.settler.Rewriting(w.Path) || rec != nil && c.ledger.Behind().Has(rec) {
			held = append(held, keptOpen(w.Path, w.By))
		}
	}
	return held
}

func keptOpen(path string, by settle.Process) hold.Held {
	who := "a program"
	if by.PID != 0 {
		who = fmt.Sprintf("%s (process %d)", by.Name, by.PID)
	}
	return hold.Explain(path, hold.Open, who+" has it open for writing, so changes to it are waiting")
}
