package history

import (
	"slices"
	"sync"

	"ohmem/sync/internal/note"
)

// readOnce returns a copy of a note that reads each revision from the store only once, for work that walks
// the same history many times. It does not see later changes.
func (n *Note) readOnce() *Note {
	return &Note{n.state, onceStore{n.store, map[note.ID]Revision{}, sync.OnceValue(n.store.Revisions)}}
}

type onceStore struct {
	Store
	read map[note.ID]Revision
	all  func() []Revision
}

func (s onceStore) Revision(id note.ID) (rev Revision, ok bool) {
	if rev, ok = s.read[id]; ok {
		return rev, true
	}
	if rev, ok = s.Store.Revision(id); ok {
		s.read[id] = rev
	}
	return rev, ok
}

func (s onceStore) Revisions() []Revision { return slices.Clone(s.all()) }
