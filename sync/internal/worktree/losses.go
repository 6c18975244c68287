package worktree

import (
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
)

// suspect lists names that a change may have cost their notes, by way of moves. They are judged once the
// whole change is recorded, since half of a move looks like a loss.
func (t *Tree) suspect(names ...*history.Note) { t.suspects = append(t.suspects, names...) }

// countStranded counts towards a wipe the notes that were moved over, or moved away and destroyed there.
func (t *Tree) countStranded() {
	for _, n := range t.suspects {
		if n == nil || !history.Stranded(n) {
			continue
		}
		if rec := t.ledger.Record(string(n.Name())); rec.Loss().At.IsZero() {
			_ = t.ledger.Update(rec, func(e ledger.Editor) { e.Lose(hold.Singly, t.now()) })
		}
	}
	t.suspects = nil
}
