package ledger

import (
	"slices"

	"ohmem/cache"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

const shownKey = "shown/" // and a note's id

// ShownTips returns the held tips whose verdicts a person was last shown, if the note has been held ever since.
func (rec *Record) ShownTips() []note.ID { return rec.ledger.shown[rec.id] }

// SetShownTips records whose verdicts a person has been shown.
func (e Editor) SetShownTips(tips []note.ID) {
	rec, l := e.Record, e.Record.ledger
	if len(history.HeldTips(&rec.Note)) > 0 && !slices.Equal(tips, rec.ShownTips()) {
		l.shown[rec.id] = tips
		l.put(cache.Meta, shownKey+rec.id.String(), encode(&tips, codeIDs))
	}
}

// expireShown forgets what was shown of a note that is no longer held: its next hold is another matter.
func (l *Ledger) expireShown(rec *Record) {
	if rec.ShownTips() != nil && len(history.HeldTips(&rec.Note)) == 0 {
		delete(l.shown, rec.id)
		l.put(cache.Meta, shownKey+rec.id.String(), nil)
	}
}

func (l *Ledger) loadShown() {
	l.shown = map[note.ID][]note.ID{}
	l.batch.each(cache.Meta, shownKey, func(key string, value []byte) {
		var id note.ID
		var tips []note.ID
		if l.batch.decoded(id.UnmarshalText([]byte(key[len(shownKey):]))) && l.batch.decoded(decode(value, &tips, codeIDs)) {
			l.shown[id] = tips
		}
	})
}

func codeIDs(ids *[]note.ID, c *codec) { list(c, ids, codeID) }
