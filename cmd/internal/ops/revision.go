package ops

import (
	"ohmem/sync"
)

// Marks says in a few words each what is remarkable about a revision.
func Marks(r sync.Revision) []string {
	var marks []string
	add := func(applies bool, mark string) {
		if applies {
			marks = append(marks, mark)
		}
	}
	add(r.Kind != sync.KindSave && r.Kind != "", string(r.Kind))
	add(r.Deleted && r.MovedTo == "", "deleted")
	add(r.MovedTo != "", "moved to "+r.MovedTo)
	add(r.MovedFrom != "", "moved from "+r.MovedFrom)
	add(r.Conflict, "conflict")
	add(r.Dropped, "dropped another writer's lines")
	add(r.Forgotten, "forgotten")
	add(r.Draft, "draft")
	return marks
}

// Author names who made a revision, as "vim on laptop".
func Author(r sync.Revision) string {
	if r.Program == "" {
		return r.Machine
	}
	return r.Program + " on " + r.Machine
}

// Short abbreviates a revision id for people.
func Short(id sync.RevisionID) string {
	return string(id[:min(len(id), 8)])
}
