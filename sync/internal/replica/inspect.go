package replica

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/note"
)

const shortestID = 4

// A Fact is a revision and where it stands now.
type Fact struct {
	Revision
	Head, Conflict, Forgotten bool
}

func (rec *record) fact(rev Revision) Fact {
	head := version(rec.heads()).has(rev.ID)
	return Fact{rev, head, head && len(rec.versions()) > 1, rec.forgot(rev)}
}

func (r *Replica) facts(revisions []Revision) []Fact {
	facts := make([]Fact, len(revisions))
	for i, rev := range revisions {
		facts[i] = r.record(rev.Path).fact(rev)
	}
	return facts
}

// A Summary is how a replica stands. Its lists are sorted, and never nil.
type Summary struct {
	Notes, Pending    int
	Conflicts, Strays []string
	Held              []Held
	Trouble           error // why nothing can be recorded just now
}

// Summary reads neither the cache nor the directory.
func (r *Replica) Summary() Summary {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := Summary{Notes: int(r.total.files), Conflicts: []string{}, Held: r.heldNotes(), Trouble: cmp.Or(r.broken, r.failure)}
	s.Strays = append([]string{}, slices.Sorted(maps.Keys(r.strays))...)
	for _, rec := range r.pending {
		s.Pending += int(one(slices.ContainsFunc(rec.tips, func(t tip) bool { return r.publishable(rec, t) })))
	}
	for _, rec := range r.conflicts.sorted() {
		s.Conflicts = append(s.Conflicts, rec.path())
	}
	return s
}

// Notes returns, by path, the revision that each note's file holds.
func (r *Replica) Notes() (facts []Fact) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, rec := range r.records.sorted() {
		if rev, ok := r.revision(rec, rec.file.rev); ok && rec.file.exists() && rev.HasBody() {
			rev.Path = rec.file.path
			facts = append(facts, rec.fact(rev))
		}
	}
	return facts
}

// Knows reports whether a revision of the log would be no news.
func (r *Replica) Knows(rev note.Revision) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, ok := r.revision(r.record(rev.Path), rev.ID)
	return ok && !known.skipped()
}

// Log returns the newest revisions of a note and its earlier names, or with "" of the whole vault. A
// limit of 0 is none.
func (r *Replica) Log(path string, limit int) (facts []Fact, err error) {
	var log []Revision
	trim := func() {
		if slices.SortFunc(log, newestFirst); limit > 0 {
			log = log[:min(limit, len(log))]
		}
	}
	err = r.locked(func() error {
		if path == "" {
			r.eachRevision("", func(rev Revision) {
				if log = append(log, rev); limit > 0 && len(log) >= 2*limit+1000 {
					trim()
				}
			})
		} else if rec, err := r.known(path); err == nil {
			log = r.pedigree(rec)
		} else {
			return err
		}
		trim()
		facts = r.facts(log)
		return nil
	})
	return facts, err
}

// Read returns a revision of a note and its text. With no id it is what the note or sibling holds.
func (r *Replica) Read(path, id string) (fact Fact, body []byte, err error) {
	err = r.locked(func() error {
		rev, err := r.revisionAt(path, id)
		if err == nil {
			rec := r.record(rev.Path)
			rec.sawSibling(rev.ID)
			fact = rec.fact(rev)
			body, err = r.oldText(rev)
		}
		return err
	})
	return fact, body, err
}

func (r *Replica) revisionAt(path, id string) (Revision, error) {
	if rec := r.owners[path]; rec != nil && id == "" {
		rev, _ := r.revision(rec, rec.sibling(path).rev)
		return rev, nil
	}
	rec, err := r.known(path)
	switch {
	case err != nil:
		return Revision{}, err
	case id != "":
		return r.find(rec, id)
	case !rec.file.exists():
		return Revision{}, hint.With(refuse(fs.ErrNotExist, "%s has been deleted or moved", path),
			"ohmem log NOTE lists its revisions, and ohmem restore NOTE brings it back")
	}
	rev, _ := r.revision(rec, rec.file.rev)
	return rev, nil
}

// find returns the revision, of a note or one of its earlier names, whose id starts as given.
func (r *Replica) find(rec *record, id string) (Revision, error) {
	var whole note.ID
	if whole.UnmarshalText([]byte(id)) == nil {
		if rev, ok := r.revision(rec, whole); ok && !rev.skipped() && rev.Kind != note.Purge {
			return rev, nil
		}
	}
	matches := slices.DeleteFunc(r.pedigree(rec), func(rev Revision) bool {
		return rev.Kind == note.Purge || !strings.HasPrefix(rev.ID.String(), strings.ToLower(id))
	})
	var err error
	switch {
	case len(id) < shortestID:
		err = refuse(fs.ErrInvalid, "%q is too short for a revision id: give at least %d digits", id, shortestID)
	case len(matches) == 0:
		err = refuse(fs.ErrNotExist, "%s has no revision %s", rec.path(), id)
	case len(matches) > 1:
		err = refuse(fs.ErrInvalid, "%d revisions of %s start with %s", len(matches), rec.path(), id)
	default:
		return matches[0], nil
	}
	return Revision{}, hint.With(err, "ohmem log NOTE lists its revisions")
}

// oldText returns the text of any revision, Missing if the store may have it, or why it is gone.
func (r *Replica) oldText(rev Revision) ([]byte, error) {
	if !rev.HasBody() {
		return nil, nil
	}
	rec := r.record(rev.Path)
	body, err := r.text(rec, rev)
	switch {
	case rec.forgot(rev) && rev.ID != rec.file.rev:
		return nil, refuse(fs.ErrNotExist, "the text of %s@%.8s was erased by ohmem forget", rev.Path, rev.ID)
	case err != nil && rev.Draft():
		return nil, refuse(fs.ErrNotExist, "the text of the draft %s@%.8s was removed by ohmem gc", rev.Path, rev.ID)
	}
	return body, err
}

// A Side is one version of a note in conflict, and the file that shows it.
type Side struct {
	File string
	Fact Fact
}

// A Conflict is a note with more than one version, this machine's own first.
type Conflict struct {
	Sides    []Side
	Obstacle error // why a merge would not settle it
}

// Conflicts lists the conflicts by path.
func (r *Replica) Conflicts() (conflicts []Conflict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, rec := range r.conflicts.sorted() {
		versions := rec.versions()
		own := ownVersion(versions, rec.file, r.descent(rec))
		versions = slices.Insert(slices.Delete(slices.Clone(versions), own, own+1), 0, versions[own])
		var c Conflict
		for i, v := range versions {
			c.Sides = append(c.Sides, rec.side(v, i))
		}
		if _, c.Obstacle = r.mergeAll(rec, versions, true); errors.As(c.Obstacle, new(Missing)) {
			c.Obstacle = fmt.Errorf("%w; a sync fetches it if the store has it", c.Obstacle)
		}
		conflicts = append(conflicts, c)
	}
	return conflicts
}

// side describes the nth version of a note. One that is yet to be checked out gets its likely name.
func (rec *record) side(v version, n int) Side {
	if n == 0 {
		return Side{rec.path(), rec.fact(v[max(0, slices.Index(v.ids(), rec.file.rev))])}
	}
	for _, b := range rec.siblings {
		if i := slices.Index(v.ids(), b.rev); i >= 0 {
			return Side{b.path, rec.fact(v[i])}
		}
	}
	return Side{note.Sibling(rec.path(), n), rec.fact(v[0])}
}
