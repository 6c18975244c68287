package ledger

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	remote "ohmem/sync/internal/store"
)

const (
	manifestKey = "manifest"
	absenceKey  = "absent/" // and a revision's id
)

// A Position is how much of the remote log has been taken in.
type Position struct {
	manifest.Position
	ETag remote.ETag `json:"etag"` // of the manifest that ends here, if one is known to
	// Resuming says that the user has accepted a log that does not extend this one. The position
	// stands still until what that log lacks has been published again.
	Resuming bool `json:"resuming"`
}

// An Entry is a line of the log, and the revision that it spells.
type Entry struct {
	note.Revision
	Entry manifest.Entry
}

func (l *Ledger) Position() Position { return l.meta.Position }

// Manifest returns the bytes of the manifest that Position names.
func (l *Ledger) Manifest() []byte {
	data, _ := l.batch.get(cache.Meta, manifestKey)
	return data
}

// SetPosition stores a position with its manifest, and makes every change durable.
func (l *Ledger) SetPosition(at Position, manifest []byte) error {
	l.meta.Position, l.joined = at, new(len(manifest) > 0)
	l.put(cache.Meta, manifestKey, append([]byte{}, manifest...))
	return l.Flush()
}

// Ingest takes in the next entry of the log, and reports whether it was news. It is committed together
// with the position after it.
func (l *Ledger) Ingest(entry Entry) (news bool, err error) {
	invalid := func(cause error) error {
		return fmt.Errorf("%w: the entry %s for %q %w", manifest.ErrInvalid, entry.ID, entry.Path, cause)
	}
	rec := l.Record(entry.Path)
	if !rec.Published() && l.total.Published >= 2*note.MaxNotes {
		return false, invalid(fmt.Errorf("is far past the limit of %d notes", note.MaxNotes))
	}
	if err := l.makeRoom(); err != nil {
		return false, err
	}
	rev, news, err := l.editor(rec).Ingest(entry.Revision)
	if err != nil {
		return false, invalid(err)
	}
	if !rev.ID.IsZero() {
		l.put(cache.Entries, string(binary.BigEndian.AppendUint64(nil, rev.Seq)), entry.Entry)
	}
	if news {
		l.recordRemoval(rec, entry.Revision)
	}
	if !l.meta.Resuming {
		l.meta.Position = Position{Position: l.meta.After(entry.Entry)}
	}
	return news, nil
}

// EachEntry visits the entries that this machine has seen, exactly as they were and in the order seen.
func (l *Ledger) EachEntry(visit func(Entry)) {
	l.batch.each(cache.Entries, "", func(_ string, value []byte) {
		if rev, err := manifest.ParseEntry(value); l.batch.decoded(err) {
			visit(Entry{rev, slices.Clone(value)})
		}
	})
}

// An Absence is why the store could not give a text. The cause is stored, so that the note is still held
// for a command that makes no request.
type Absence struct {
	Cause string
	Asked time.Time // zero if it is to be asked for again at once
}

func (l *Ledger) loadAbsences() {
	l.batch.each(cache.Meta, absenceKey, func(key string, cause []byte) {
		var id note.ID
		if l.batch.decoded(id.UnmarshalText([]byte(key[len(absenceKey):]))) {
			l.absences[id] = Absence{Cause: string(cause)}
		}
	})
}

// Absence returns why the store lacks the text of a revision, if it is known to.
func (l *Ledger) Absence(id note.ID) (Absence, bool) {
	a, absent := l.absences[id]
	return a, absent
}

// SetAbsence records that the store lacks the text of a revision. With no cause it has it after all.
func (e Editor) SetAbsence(id note.ID, cause string) {
	l, key := e.Record.ledger, absenceKey+id.String()
	switch old := l.absences[id].Cause; {
	case cause == "" && old != "":
		l.put(cache.Meta, key, nil)
	case cause != old:
		l.put(cache.Meta, key, []byte(cause))
	}
	l.absences[id] = Absence{cause, l.parts.Now()}
	if cause == "" {
		delete(l.absences, id)
	}
}

// AskAgain forgets when each absent text was asked for.
func (l *Ledger) AskAgain() {
	for id, a := range l.absences {
		l.absences[id] = Absence{Cause: a.Cause}
	}
}
