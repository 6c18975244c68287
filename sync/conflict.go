package sync

import (
	"cmp"
	"errors"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/replica"
)

// A Conflict is a note with more than one version, and what [MergeBoth] would make of them.
type Conflict struct {
	Path      string    `json:"path"`
	Mine      Version   `json:"mine"`
	Theirs    []Version `json:"theirs"`
	Mergeable bool      `json:"mergeable"`          // a merge would leave one version
	Obstacle  string    `json:"obstacle,omitempty"` // why a merge would not settle it
	Settles   int       `json:"settles"`            // how many of Theirs a merge would make one with Mine
	Merged    []byte    `json:"-"`                  // the text that a merge would make of Mine; nil if it would leave Mine alone

	// AutoMergeable says that [Settings.AutoMerge] is off, and would settle the conflict.
	AutoMergeable bool `json:"auto_mergeable"`
}

// A Version is one side of a conflict.
type Version struct {
	File     string   `json:"file"` // the note or sibling that shows it
	Revision Revision `json:"revision"`
	Obstacle string   `json:"obstacle,omitempty"` // why a merge would not make it one with this machine's
}

// Conflicts lists the conflicts, sorted by path.
func (v *Vault) Conflicts() []Conflict { return convert(v.replica.Conflicts(), conflictOf) }

// Conflict describes the conflict of one note, or that between a sibling and its note alone. If there is
// none, the error is fs.ErrNotExist.
func (v *Vault) Conflict(path string) (Conflict, error) {
	c, err := v.replica.Conflict(path)
	if err != nil {
		return Conflict{}, err
	}
	return conflictOf(c), nil
}

func conflictOf(c replica.Conflict) Conflict {
	sides := convert(c.Sides, versionOf)
	conflict := Conflict{Path: sides[0].File, Mine: sides[0], Theirs: sides[1:], Settles: c.Settles, Merged: c.Merged, AutoMergeable: c.Automatic}
	for _, theirs := range conflict.Theirs {
		conflict.Obstacle = cmp.Or(conflict.Obstacle, theirs.Obstacle)
	}
	conflict.Mergeable = conflict.Obstacle == ""
	return conflict
}

func versionOf(s replica.Side) Version {
	v := Version{File: s.File, Revision: revisionOf(s.Fact)}
	if s.Obstacle != nil {
		v.Obstacle = s.Obstacle.Error()
	}
	return v
}

// A Choice is a way to settle a conflict.
type Choice string

// The choices.
const (
	KeepMine   = Choice(replica.KeepMine)
	TakeTheirs = Choice(replica.TakeTheirs)
	MergeBoth  = Choice(replica.MergeBoth) // merges the versions that it can; if that is none, it fails with ErrConflict
)

// Resolve settles a note against all of its siblings, or against the one that e.Path names. If versions are
// left, the revision is still in conflict. For a note with no conflict it settles the lines that were
// [Dropped]. It makes no request.
func (v *Vault) Resolve(e Edit, choice Choice) (Revision, error) {
	rev, err := edited(v.replica.Resolve(e.internal(), replica.Choice(choice)))
	if errors.As(err, new(history.Missing)) {
		err = hint.With(err, "`ohmem sync` fetches it if the store has it; otherwise choose --mine or --theirs")
	}
	return rev, err
}

// Merge combines two edits of one text, the same way whichever is ours. If it cannot decide, the error
// is an [ErrConflict]. An empty text against a changed one gives the changed one.
func Merge(base, ours, theirs []byte) ([]byte, error) {
	return history.MergeText(merge.Loose, base, ours, theirs)
}

// MergeStrictly is [Merge] as it is made unasked. It writes no line that neither side wrote, list numbers
// aside, and declines more often.
func MergeStrictly(base, ours, theirs []byte) ([]byte, error) {
	return history.MergeText(merge.Strict, base, ours, theirs)
}
