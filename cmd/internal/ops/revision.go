package ops

import (
	"cmp"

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
	add(r.Shared, "shared with other writers")
	add(r.Forgotten, "forgotten")
	add(r.Draft, "draft")
	return marks
}

// Author names what made a revision, as "vim on laptop". An agent stands for the programs that it runs.
func Author(r sync.Revision) string {
	if maker := cmp.Or(r.Agent, r.Program); maker != "" {
		return maker + " on " + r.Machine
	}
	return r.Machine
}

// Writer is Author with the person, if that is known, as "Ada, vim on laptop".
func Writer(r sync.Revision) string {
	switch {
	case r.Author == "":
		return Author(r)
	case r.Agent == "" && r.Program == "":
		return r.Author + " on " + r.Machine
	}
	return r.Author + ", " + Author(r)
}

// Short abbreviates a revision id for people.
func Short(id sync.RevisionID) string {
	return string(id[:min(len(id), 8)])
}
