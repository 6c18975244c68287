package sync

import (
	"errors"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/replica"
)

// A Conflict is a note with more than one version.
type Conflict struct {
	Path      string    `json:"path"`
	Mine      Version   `json:"mine"`
	Theirs    []Version `json:"theirs"`
	Mergeable bool      `json:"mergeable"`
	Obstacle  string    `json:"obstacle,omitempty"` // why a merge would not settle it
}

// A Version is one side of a conflict.
type Version struct {
	File     string   `json:"file"` // the note or sibling that shows it
	Revision Revision `json:"revision"`
}

// Conflicts lists the conflicts, sorted by path.
func (v *Vault) Conflicts() []Conflict {
	return convert(v.replica.Conflicts(), func(c replica.Conflict) Conflict {
		sides := convert(c.Sides, func(s history.Side) Version { return Version{s.File, revisionOf(s.Fact)} })
		conflict := Conflict{Path: sides[0].File, Mine: sides[0], Theirs: sides[1:], Mergeable: c.Obstacle == nil}
		if c.Obstacle != nil {
			conflict.Obstacle = c.Obstacle.Error()
		}
		return conflict
	})
}

// A Choice is a way to settle a conflict.
type Choice string

// The choices.
const (
	KeepMine   = Choice(replica.KeepMine)
	TakeTheirs = Choice(replica.TakeTheirs)
	MergeBoth  = Choice(replica.MergeBoth) // changes nothing, and fails with ErrConflict, if it cannot decide
)

// Resolve settles a note against all of its siblings, or against the one that e.Path names. For a note
// with no conflict it settles the lines that were [Dropped]. It makes no request.
func (v *Vault) Resolve(e Edit, choice Choice) (Revision, error) {
	rev, err := edited(v.replica.Resolve(e.internal(), replica.Choice(choice)))
	if errors.As(err, new(history.Missing)) {
		err = hint.With(err, "`ohmem sync` fetches it if the store has it; otherwise choose --mine or --theirs")
	}
	return rev, err
}

// Merge combines two edits of one text, the same way whichever is ours. If it cannot decide, the error
// is an [ErrConflict].
func Merge(base, ours, theirs []byte) ([]byte, error) { return history.MergeText(base, ours, theirs) }
