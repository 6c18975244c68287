package ops

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"ohmem/sync"
)

// Unified returns the unified diff of two texts, which is empty if they are equal.
func Unified(fromName, toName string, from, to []byte) string {
	return udiff.Unified(fromName, toName, string(from), string(to))
}

// A DiffRequest compares two revisions of a note. An empty To is the note as it is now, and an empty
// From is what To replaced.
type DiffRequest struct {
	Path string          `json:"path"`
	From sync.RevisionID `json:"from"`
	To   sync.RevisionID `json:"to"`
}

// A Difference is the change from one revision to another. From is zero if To created the note.
type Difference struct {
	From sync.Revision `json:"from,omitzero"`
	To   sync.Revision `json:"to"`
	Text string        `json:"text"` // unified
}

// Diff compares two revisions, fetching a body that is not here.
func (m *Memory) Diff(ctx context.Context, r DiffRequest) (Difference, error) {
	to, after, err := m.readOrDeletion(ctx, r.Path, r.To)
	if err != nil {
		return Difference{}, err
	}
	if r.From == "" {
		patches, err := m.Vault.Patches(ctx, []sync.Revision{to})
		if err != nil {
			return Difference{}, err
		}
		r.From = patches[0].From.ID
	}
	var from sync.Revision
	var before []byte
	if r.From != "" {
		from, before, err = m.Vault.Read(ctx, to.Path, r.From)
		if err != nil {
			return Difference{}, err
		}
	}
	return Difference{from, to, Unified(label(from), label(to), before, after)}, nil
}

// readOrDeletion is Vault.Read, except that a deleted note reads as its tombstone.
func (m *Memory) readOrDeletion(ctx context.Context, path string, id sync.RevisionID) (sync.Revision, []byte, error) {
	rev, body, err := m.Vault.Read(ctx, path, id)
	if id != "" || !errors.Is(err, fs.ErrNotExist) {
		return rev, body, err
	}
	log, _ := m.Vault.Log(path, 0) // without a log, Read's error is the one to give
	if i := slices.IndexFunc(log, func(r sync.Revision) bool { return r.Deleted && r.Head }); i >= 0 {
		return log[i], nil, nil
	}
	return rev, body, err
}

// A PatchesRequest asks what each of some revisions changed.
type PatchesRequest struct {
	Revisions []Ref `json:"revisions"`
}

// PatchesOf returns the request for some revisions of a log.
func PatchesOf(log []sync.Revision) (r PatchesRequest) {
	for _, rev := range log {
		r.Revisions = append(r.Revisions, Ref{rev.Path, rev.ID})
	}
	return r
}

// A Patch is what a revision changed.
type Patch struct {
	Diff string `json:"diff"`          // unified
	Gap  string `json:"gap,omitempty"` // why there is none, if a text cannot be read
}

// Patches fetches what text it can, and copes with the rest.
func (m *Memory) Patches(ctx context.Context, r PatchesRequest) ([]Patch, error) {
	found, err := m.Vault.Patches(ctx, revisionsOf(r.Revisions))
	patches := make([]Patch, len(found))
	for i, p := range found {
		patches[i] = Patch{Unified(label(p.From), label(p.To), p.Old, p.New), p.Gap}
	}
	return patches, err
}

func label(r sync.Revision) string {
	if r.ID == "" || r.Deleted {
		return "/dev/null"
	}
	return r.Path + "@" + Short(r.ID)
}
