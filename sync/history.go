package sync

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// A RevisionID is 32 hexadecimal digits. As an argument, four or more of them will do.
type RevisionID string

// A RevisionKind says how a revision came about.
type RevisionKind string

// The kinds. More may be added.
const (
	KindSave       = RevisionKind(note.Save)
	KindResolution = RevisionKind(note.Resolution)
	KindMerge      = RevisionKind(note.Merge)
	KindRestore    = RevisionKind(note.Restore)
	KindImport     = RevisionKind(note.Import)
	KindPurge      = RevisionKind(note.Purge)
)

// A Revision is one state of a note, and where that stands now.
type Revision struct {
	ID        RevisionID   `json:"id"`
	Path      string       `json:"path"`
	Parents   []RevisionID `json:"parents"`
	Kind      RevisionKind `json:"kind"`
	Deleted   bool         `json:"deleted"`
	Size      int64        `json:"size"`
	MovedTo   string       `json:"moved_to,omitempty"`
	MovedFrom string       `json:"moved_from,omitempty"`
	Machine   string       `json:"machine"`
	Program   string       `json:"program"`
	Time      time.Time    `json:"time"` // by that machine's clock
	Byline

	Local     bool `json:"local"`         // made in this vault
	Draft     bool `json:"draft"`         // not published
	Head      bool `json:"head"`          // nothing has replaced it
	Conflict  bool `json:"conflict"`      // one version of a conflict
	Dropped   bool `json:"dropped_lines"` // it removed lines that another writer had just added
	Forgotten bool `json:"forgotten"`     // its text has been erased
}

func revisionID(id note.ID) RevisionID { return RevisionID(id.String()) }

func revisionOf(f history.Fact) Revision {
	if f.ID.IsZero() {
		return Revision{}
	}
	r := Revision{
		ID: revisionID(f.ID), Path: f.Path, Parents: convert(f.Parents, revisionID), Kind: RevisionKind(f.Kind),
		Deleted: f.Deleted(), Size: f.Size, MovedFrom: f.Move, Machine: f.Machine, Program: f.Program, Time: f.Time,
		Byline: Byline(f.Byline), Local: f.Local, Draft: f.Draft(), Head: f.Head, Conflict: f.Conflict, Dropped: f.Dropped, Forgotten: f.Forgotten,
	}
	if r.Deleted {
		r.MovedTo, r.MovedFrom = f.Move, ""
	}
	return r
}

// Notes returns the revision that each note holds, sorted by path.
func (v *Vault) Notes() []Revision { return convert(v.replica.Notes(), revisionOf) }

// Follow is for keeping a view of the notes at the cost of what changes. The function that it returns
// gives the revision that each note holds, by path: at first of every note, and then of those that have
// changed since its last call, with "" for one that has gone. It uses memory until the vault is closed.
func (v *Vault) Follow() func() map[string]RevisionID {
	take := v.replica.Follow()
	return func() map[string]RevisionID {
		changed := map[string]RevisionID{}
		for path, id := range take() {
			if changed[path] = ""; !id.IsZero() {
				changed[path] = revisionID(id)
			}
		}
		return changed
	}
}

// Text returns the text of a revision, given its path and id. It is for reading many notes: it makes no
// request and, unless the note was saved a moment ago, does not wait behind a pull or other long work. If
// the text has been removed since, the error wraps [io/fs.ErrNotExist].
func (v *Vault) Text(r Revision) ([]byte, error) { return v.replica.Text(r.Path, string(r.ID)) }

// Log returns the revisions of a note and its earlier names, or with "" of all notes, newest first. A
// limit of 0 is none.
func (v *Vault) Log(path string, limit int) ([]Revision, error) {
	facts, err := v.replica.Log(path, limit)
	return convert(facts, revisionOf), err
}

// Read returns a note at a revision, fetching text that is not on this machine. With no id it returns
// what the note or sibling holds, and makes no request.
func (v *Vault) Read(ctx context.Context, path string, id RevisionID) (_ Revision, body []byte, err error) {
	var fact history.Fact
	read := func() (err error) {
		fact, body, err = v.replica.Read(path, string(id))
		return err
	}
	if id == "" {
		err = read()
	} else {
		err = v.fetching(ctx, read)
	}
	return revisionOf(fact), body, err
}

// Restore gives a note the text of a revision. With no id it undoes the note's last change, which
// brings back one that is deleted. Like the other restores it returns the revisions that it made, and
// fetches text that is not on this machine.
func (v *Vault) Restore(ctx context.Context, e Edit, id RevisionID) ([]Revision, error) {
	return v.restoring(ctx, func() ([]history.Fact, error) { return v.replica.Restore(e.internal(), string(id)) })
}

// RestoreDeleted brings back a held wipe, and the latest run of deletions. If the text of some is gone
// for good, it returns the rest with an error that names those and wraps [io/fs.ErrNotExist].
func (v *Vault) RestoreDeleted(ctx context.Context, program string) ([]Revision, error) {
	return v.undeleting(ctx, func(fetched bool) ([]history.Fact, error) { return v.replica.RestoreDeleted(program, fetched) })
}

// RestoreAt makes every note what it was at a time, and deletes those made since.
func (v *Vault) RestoreAt(ctx context.Context, at time.Time, program string) ([]Revision, error) {
	return v.restoring(ctx, func() ([]history.Fact, error) { return v.replica.RestoreAt(at, program) })
}

func (v *Vault) restoring(ctx context.Context, restore func() ([]history.Fact, error)) ([]Revision, error) {
	var made []history.Fact
	err := v.fetching(ctx, func() (err error) {
		made, err = restore()
		return err
	})
	return convert(made, revisionOf), err
}

// fetching repeats an operation once the text that it missed is here.
func (v *Vault) fetching(ctx context.Context, operation func() error) error {
	var missing history.Missing
	if err := operation(); !errors.As(err, &missing) {
		return err
	}
	if err := v.engine.Fetch(ctx, missing); err != nil {
		return fmt.Errorf("%v, and was not fetched: %w", missing.Error(), err)
	}
	return operation()
}

// A Backup is a plain copy of a deleted note, or of a version that lost a conflict.
type Backup struct {
	Path     string     `json:"path"` // of the note
	Revision RevisionID `json:"revision"`
	File     string     `json:"file"` // of the copy
	Time     time.Time  `json:"time"` // when it was made
	Size     int64      `json:"size"`
}

// Backups lists the backups on this machine, newest first.
func (v *Vault) Backups() ([]Backup, error) {
	copies, err := backup.Folder(v.options.Backups).All()
	return convert(copies, func(c backup.Copy) Backup {
		return Backup{string(c.Name), revisionID(c.Revision), c.File, c.Time, c.Size}
	}), err
}
