package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"ohmem/sync/internal/blame"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
)

// A Line is a line of a note, and the revision that wrote it.
type Line struct {
	Text     string // in UTF-8, without its ending
	Revision Revision
	// Gap is set if an earlier revision may have written the line, and says why that one cannot be read.
	Gap string
}

// Blame returns the lines of a note or sibling, each with the revision that wrote it, under whatever name
// and on whichever side of a merge. It fetches what earlier text it can, for as long as ctx lasts.
func (v *Vault) Blame(ctx context.Context, path string) ([]Line, error) {
	past, present, err := v.replica.Past(path)
	if err != nil {
		return nil, err
	}
	var found []blame.Line
	v.readingOldText(ctx, func(read history.Reader) { found, err = past.Lines(present, read) })
	if err != nil {
		return nil, err
	}
	facts, err := v.replica.Facts(convert(found, func(l blame.Line) history.Revision { return l.Revision }))
	lines := make([]Line, len(facts))
	for i, fact := range facts {
		lines[i] = Line{found[i].Text, revisionOf(fact), reason(found[i].Gap)}
	}
	return lines, err
}

// A Patch is the text before and after a revision.
type Patch struct {
	From, To Revision // From is zero if the note is new, and has another path if it was moved
	Old, New []byte
	Gap      string // if set, why one of the texts cannot be read; both are then nil
}

// Patches returns what each of some revisions changed, given their paths and ids. The half of a move that
// leaves a name has no text. It fetches as [Vault.Blame] does.
func (v *Vault) Patches(ctx context.Context, revisions []Revision) (patches []Patch, err error) {
	changes, err := v.replica.Changes(convert(revisions, Revision.ref))
	if err != nil {
		return nil, err
	}
	v.readingOldText(ctx, func(read history.Reader) {
		patches = convert(changes, func(c history.Change) Patch { return patchOf(c, read) })
	})
	var ends []history.Revision
	for _, c := range changes {
		ends = append(ends, c.Before, c.After)
	}
	facts, err := v.replica.Facts(ends)
	for i := range len(facts) / 2 {
		patches[i].From, patches[i].To = revisionOf(facts[2*i]), revisionOf(facts[2*i+1])
	}
	return patches, err
}

func patchOf(c history.Change, read history.Reader) Patch {
	if c.After.MovedAway() {
		return Patch{}
	}
	old, unreadOld := read(c.Before)
	text, unread := read(c.After)
	if gap := reason(unread, unreadOld); gap != "" {
		return Patch{Gap: gap}
	}
	return Patch{Old: old, New: text}
}

// Present returns what the note that had a revision is at now, given that revision's path and id. The note
// may have another name by now, or have been deleted.
func (v *Vault) Present(r Revision) (Revision, error) { return edited(v.replica.Present(r.ref())) }

func (r Revision) ref() replica.Ref { return replica.Ref{Path: r.Path, ID: string(r.ID)} }

// readingOldText repeats some work, which copes with text that it cannot read, until all that it asks for has
// been fetched or cannot be.
func (v *Vault) readingOldText(ctx context.Context, work func(history.Reader)) {
	var unfetched error
	for asked := map[note.ID]bool{}; ; {
		var missing history.Missing
		work(func(rev history.Revision) ([]byte, error) {
			body, err := v.replica.OldText(rev)
			switch {
			case !errors.As(err, new(history.Missing)):
			case unfetched != nil:
				err = fmt.Errorf("%v, and was not fetched: %w", err.Error(), unfetched)
			case !asked[rev.ID]:
				asked[rev.ID], missing = true, append(missing, rev)
			}
			return body, err
		})
		if missing == nil {
			return
		}
		if err := v.engine.Fetch(ctx, missing); !errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrUnreachable) {
			unfetched = cmp.Or(context.Cause(ctx), err)
		}
	}
}

// reason returns the message of the first error that there is.
func reason(errs ...error) string {
	for _, err := range errs {
		if err != nil {
			return err.Error()
		}
	}
	return ""
}
