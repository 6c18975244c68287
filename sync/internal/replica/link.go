package replica

import (
	"iter"
	"slices"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
)

// A Link is a replica as sync sees it: entries and their text come in and go out. It is safe for
// concurrent use.
type Link struct{ *core }

func (r *Replica) Link() Link { return Link{r.core} }

func (l Link) Now() time.Time { return l.parts.Now() }

func (l Link) NewID() note.ID { return l.parts.NewID() }

// Saved signals that there may be something new to publish.
func (l Link) Saved() <-chan struct{} { return l.saved }

// Unsettled reports whether more of the same burst of changes is probably on its way.
func (l Link) Unsettled() bool {
	return get(l.core, func() bool { return l.tree.Awaited().After(l.Now()) || l.tree.LossesWait() > 0 })
}

// SetAutoMerge says whether clean merges are applied unasked.
func (l Link) SetAutoMerge(on bool) {
	_ = l.locked(func() error {
		l.merger.setAutomatic(on)
		return nil
	})
}

// SetAnonymous says whether entries are published without their bylines.
func (l Link) SetAnonymous(on bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.anonymous = on
}

func (l Link) Position() ledger.Position { return get(l.core, l.ledger.Position) }

// LastManifest returns the bytes of the manifest that Position names.
func (l Link) LastManifest() (data []byte, err error) {
	err = l.locked(func() error {
		data = l.ledger.Manifest()
		return nil
	})
	return data, err
}

// Knows reports whether a revision of the log would be no news.
func (l Link) Knows(rev note.Revision) bool {
	return get(l.core, func() bool {
		known, ok := l.ledger.Record(rev.Path).Revision(rev.ID)
		return ok && !known.Skipped()
	})
}

// Ingest takes in the next entries of the log, ours or another machine's, and returns those that were news.
func (l Link) Ingest(lines []manifest.Entry) (news []note.Revision, err error) {
	entries := make([]ledger.Entry, len(lines))
	for i, line := range lines {
		rev, err := manifest.ParseEntry(line)
		if err != nil {
			return nil, err
		}
		entries[i] = ledger.Entry{Revision: rev, Entry: line}
	}
	err = inBatches(l.core, entries, func(entry ledger.Entry) error {
		fresh, err := l.ledger.Ingest(entry)
		if fresh {
			news = append(news, entry.Revision)
		}
		return err
	})
	return news, err
}

// Arrive records that everything in a manifest has been taken in. Only now can a file of unknown origin
// be told from a new note, or a wipe from a few deletions.
func (l Link) Arrive(at ledger.Position, manifest []byte) error {
	err := l.eachOf(l.ledger.Pending(), func(rec *ledger.Record) error {
		return l.ledger.Update(rec, func(e ledger.Editor) {
			if e.Published() && e.Adopt() {
				l.tree.BackUpAdopted(rec)
			}
			e.ReviewGit()
		})
	})
	if err != nil {
		return err
	}
	return l.locked(func() error {
		if err := l.ledger.MarkWipes(); err != nil {
			return err
		}
		return l.ledger.SetPosition(at, manifest)
	})
}

// CheckOut makes the files what the heads call for, as far as the bodies are here. With retry it does
// not wait before trying again what could not be written.
func (l Link) CheckOut(retry bool) error {
	var notes []*ledger.Record
	err := l.locked(func() error {
		l.arrivals = arrivals{}
		notes = slices.DeleteFunc(l.ledger.Behind().Sorted(), func(rec *ledger.Record) bool { return !retry && l.checkout.JustFailed(rec) })
		for _, rec := range l.ledger.Conflicts().Sorted() {
			if !l.ledger.Behind().Has(rec) && l.merger.mayMerge(rec) {
				notes = append(notes, rec)
			}
		}
		return l.ledger.Retry()
	})
	if err == nil {
		err = l.checkOut(notes)
	}
	if err != nil {
		return err
	}
	return l.update(func() error { return nil })
}

// BeginResume accepts that the remote log no longer extends the one last seen.
func (l Link) BeginResume() error {
	return l.locked(func() error {
		return l.ledger.SetPosition(ledger.Position{Position: l.ledger.Position().Position, Resuming: true}, l.ledger.Manifest())
	})
}

// Lost returns the entries that this machine has seen and the log no longer has, exactly as they were
// and in the order seen.
func (l Link) Lost(present func(note.ID) bool) (lost []ledger.Entry, err error) {
	err = l.locked(func() error {
		l.ledger.EachEntry(func(entry ledger.Entry) {
			if !present(entry.ID) {
				// Rule: Resuming publishes the lost entries again.
				lost = append(lost, entry)
			}
		})
		return l.ledger.Flush()
	})
	return lost, err
}

// Ages yields each note's revisions that have text, marking those that were forgotten, or superseded
// before a time. The mutex is not held while the caller works.
func (l Link) Ages(before time.Time) iter.Seq[[]history.Aged] {
	return func(yield func([]history.Aged) bool) {
		for _, rec := range get(l.core, l.ledger.Records().Sorted) {
			var aged []history.Aged
			if l.locked(func() error { aged = rec.Ages(before); return nil }) != nil || !yield(aged) {
				return
			}
		}
	}
}
