package replica

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

const shortestID = 4

// A Summary is how a replica stands. Its lists are sorted, and those of paths are never nil.
type Summary struct {
	Notes, Pending    int
	Conflicts, Strays []string
	Held              []hold.Held
	Dropped           []Dropped
	Wipes             []*Wipe
	Trouble           error // why nothing can be recorded just now
}

// Summary reads neither the cache nor the directory.
func (r *Replica) Summary() Summary {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := Summary{
		Notes: int(r.ledger.Total().Files), Conflicts: []string{}, Strays: append([]string{}, r.tree.Strays()...),
		Held: r.heldNotes(), Dropped: r.droppedLines(), Wipes: r.wipes(), Trouble: r.ledger.Trouble(),
	}
	for rec := range r.ledger.Pending().All() {
		if len(rec.Publishable()) > 0 {
			s.Pending++
		}
	}
	for _, rec := range r.ledger.Conflicts().Sorted() {
		s.Conflicts = append(s.Conflicts, rec.Path())
	}
	return s
}

// Notes returns, by path, the revision that each note's file holds.
func (r *Replica) Notes() (facts []history.Fact) {
	r.mu.Lock()
	defer r.mu.Unlock()
	facts = slices.Grow(facts, int(r.ledger.Total().Files))
	for _, rec := range r.ledger.Records().Sorted() {
		if !rec.File().Exists() {
			continue
		}
		if rev := rec.Own(); rev.HasBody() {
			rev.Path = rec.File().Path
			facts = append(facts, rec.Fact(rev))
		}
	}
	return facts
}

// Follow returns a function that gives the revision at each path that has changed since its last call.
func (r *Replica) Follow() func() map[string]note.ID {
	r.mu.Lock()
	defer r.mu.Unlock()
	follower := r.ledger.Follow()
	return func() map[string]note.ID {
		r.mu.Lock()
		defer r.mu.Unlock()
		return follower.Take()
	}
}

// Log returns the newest revisions of a note and its earlier names, or with "" of the whole vault. A
// limit of 0 is none.
func (r *Replica) Log(path string, limit int) (facts []history.Fact, err error) {
	var log []history.Revision
	trim := func() {
		slices.SortFunc(log, history.NewestFirst)
		if limit > 0 {
			log = log[:min(limit, len(log))]
		}
	}
	err = r.locked(func() error {
		if path == "" {
			_ = r.ledger.Flush() // on a full disk, what is committed can still be shown
			return nil
		}
		rec, err := r.known(path)
		if err == nil {
			log = rec.Pedigree()
		}
		return err
	})
	if path == "" && err == nil {
		err = r.ledger.EachRevision(func(rev history.Revision) {
			log = append(log, rev)
			if limit > 0 && len(log) >= 2*limit+1000 {
				trim()
			}
		})
	}
	if err != nil {
		return nil, err
	}
	trim()
	facts = make([]history.Fact, 0, len(log))
	err = inBatches(r.core, log, func(rev history.Revision) error {
		facts = append(facts, r.ledger.Record(rev.Path).Fact(rev))
		return nil
	})
	return facts, err
}

// Read returns a revision of a note and its text. With no id it is what the note or sibling holds.
func (r *Replica) Read(path, id string) (fact history.Fact, body []byte, err error) {
	err = r.locked(func() error {
		rev, err := r.revisionAt(path, id)
		if err == nil {
			rec := r.ledger.Record(rev.Path)
			r.tree.SawSibling(rec, rev.ID)
			fact = rec.Fact(rev)
			body, err = r.oldText(rev)
		}
		return err
	})
	return fact, body, err
}

// Text returns the text of a revision that Notes listed. Unless the revision is yet to be committed it
// takes no mutex, or a reader of many notes would wait for a batch of bulk work between one and the next.
func (r *Replica) Text(path, id string) ([]byte, error) {
	var whole note.ID
	if whole.UnmarshalText([]byte(id)) == nil {
		if body, ok := r.ledger.CommittedText(note.NameOf(path), whole); ok {
			return body, nil
		}
	}
	_, body, err := r.Read(path, id)
	if errors.As(err, new(history.Missing)) {
		err = history.Refuse(fs.ErrNotExist, "%v", err)
	}
	return body, err
}

func (r *Replica) revisionAt(path, id string) (history.Revision, error) {
	if rec := r.ledger.Owner(path); rec != nil && id == "" {
		rev, _ := rec.Revision(rec.Sibling(path).Rev)
		return rev, nil
	}
	switch rec, err := r.known(path); {
	case err != nil:
		return history.Revision{}, err
	case id != "":
		return find(rec, id)
	case rec.File().Exists():
		return rec.Own(), nil
	}
	return history.Revision{}, hint.With(history.Refuse(fs.ErrNotExist, "%s has been deleted or moved", path),
		"ohmem log NOTE lists its revisions, and ohmem restore NOTE brings it back")
}

// find returns the revision, of a note or one of its earlier names, whose id starts as given.
func find(rec *ledger.Record, id string) (history.Revision, error) {
	var whole note.ID
	if whole.UnmarshalText([]byte(id)) == nil {
		if rev, ok := rec.Revision(whole); ok && !rev.Skipped() && rev.Kind != note.Purge {
			return rev, nil
		}
	}
	matches := slices.DeleteFunc(rec.Pedigree(), func(rev history.Revision) bool {
		return rev.Kind == note.Purge || !strings.HasPrefix(rev.ID.String(), strings.ToLower(id))
	})
	var err error
	switch {
	case len(id) < shortestID:
		err = history.Refuse(fs.ErrInvalid, "%q is too short for a revision id: give at least %d digits", id, shortestID)
	case len(matches) == 0:
		err = history.Refuse(fs.ErrNotExist, "%s has no revision %s", rec.Path(), id)
	case len(matches) > 1:
		err = history.Refuse(fs.ErrInvalid, "%d revisions of %s start with %s", len(matches), rec.Path(), id)
	default:
		return matches[0], nil
	}
	return history.Revision{}, hint.With(err, "ohmem log NOTE lists its revisions")
}

// oldText returns the text of any revision, Missing if the store may have it, or why it is gone.
func (r *Replica) oldText(rev history.Revision) ([]byte, error) {
	if !rev.HasBody() {
		return nil, nil
	}
	rec := r.ledger.Record(rev.Path)
	body, err := rec.Text(rev)
	switch {
	case rec.Forgot(rev) && rev.ID != rec.File().Rev:
		return nil, history.Refuse(fs.ErrNotExist, "the text of %s@%.8s was erased by ohmem forget", rev.Path, rev.ID)
	case err != nil && rev.Draft():
		return nil, history.Refuse(fs.ErrNotExist, "the text of the draft %s@%.8s was removed by ohmem gc", rev.Path, rev.ID)
	}
	return body, err
}
