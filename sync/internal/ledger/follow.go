package ledger

import "ohmem/sync/internal/note"

// A Follower gathers the changes to the notes' own files, for someone who keeps a view of them.
type Follower struct{ changed map[string]note.ID }

// Follow returns a follower to which every note is new. It lasts as long as the ledger.
func (x *index) Follow() *Follower {
	f := &Follower{make(map[string]note.ID, x.total.Files)}
	for _, rec := range x.records {
		if h := rec.indexed.holding; h.path != "" {
			f.changed[h.path] = h.rev
		}
	}
	x.followers = append(x.followers, f)
	return f
}

// Take returns the revision at each path that has changed since the last call: zero if the file has gone.
func (f *Follower) Take() map[string]note.ID {
	changed := f.changed
	f.changed = map[string]note.ID{}
	return changed
}

// A holding says which revision a note's own file holds. It is zero if there is no file.
type holding struct {
	path string
	rev  note.ID
}

func (rec *Record) holding() holding {
	if file := rec.File(); file.Exists() {
		return holding{file.Path, file.Rev}
	}
	return holding{}
}

func (x *index) tellFollowers(was, now holding) {
	if was == now {
		return
	}
	for _, f := range x.followers {
		if was.path != "" {
			f.changed[was.path] = note.ID{}
		}
		if now.path != "" {
			f.changed[now.path] = now.rev
		}
	}
}
