package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// A Conflict is a note with more than one version, this machine's own first, and what a merge would make of them.
type Conflict struct {
	Sides     []Side
	Settles   int    // how many of the others would become one with this machine's
	Merged    []byte // what this machine's version would become, or nil if it would stay as it is
	Automatic bool   // merging is manual, and if it were not there would be no conflict
}

// A Side is one version of a conflict.
type Side struct {
	history.Side
	Obstacle error // why it would not be merged with this machine's
}

// Conflicts lists the conflicts by path.
func (r *Replica) Conflicts() (conflicts []Conflict) {
	_ = r.eachOf(r.ledger.Conflicts(), func(rec *ledger.Record) error { // Summary reports a broken cache
		if rec.InConflict() {
			versions, sides := rec.Sides()
			conflicts = append(conflicts, r.conflictOf(rec, versions, sides))
		}
		return nil
	})
	return conflicts
}

// Conflict describes the conflict of one note, or that between a sibling and its note alone.
func (r *Replica) Conflict(path string) (c Conflict, err error) {
	err = r.locked(func() error {
		rec := r.ledger.Owner(path)
		if rec == nil {
			rec = r.ledger.Record(path)
		}
		if !rec.InConflict() {
			return noConflict(path)
		}
		versions, sides := rec.Sides()
		if note.IsSibling(path) {
			i := slices.IndexFunc(sides, func(s history.Side) bool { return s.File == path })
			if i < 0 {
				return noConflict(path)
			}
			versions, sides = []history.Version{versions[0], versions[i]}, []history.Side{sides[0], sides[i]}
		}
		c = r.conflictOf(rec, versions, sides)
		return nil
	})
	return c, err
}

func noConflict(path string) error {
	return hint.With(history.Refuse(fs.ErrNotExist, "%s has no conflict", path), "ohmem conflicts lists the notes that do")
}

func (r *Replica) conflictOf(rec *ledger.Record, versions []history.Version, sides []history.Side) Conflict {
	merge := r.merger.preview(rec, versions)
	c := Conflict{Settles: merge.Settles()}
	if own := merge.Outcomes[0]; own.Merges() {
		c.Merged = append([]byte{}, own.Body...)
	}
	obstacles := obstaclesOf(merge)
	for _, side := range sides {
		c.Sides = append(c.Sides, Side{side, obstacles[side.Fact.ID]})
	}
	c.Automatic = !r.merger.automatic && merge.Obstacle() == nil && r.merger.strictly(rec).Obstacle() == nil
	return c
}

// obstaclesOf says, for each head that a merge leaves apart from the first, why it does.
func obstaclesOf(merge history.Merge) map[note.ID]error {
	obstacles := map[note.ID]error{}
	for _, o := range merge.Outcomes[1:] {
		if errors.As(o.Obstacle, new(history.Missing)) {
			o.Obstacle = fmt.Errorf("%w; a sync fetches it if the store has it", o.Obstacle)
		}
		for _, head := range o.Heads() {
			obstacles[head.ID] = o.Obstacle
		}
	}
	return obstacles
}
