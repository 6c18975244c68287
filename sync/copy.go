package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"ohmem/sync/hint"
	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// A StoreCopy copies a vault's published history to another store of the same user. It changes neither
// the vault nor the source, and may be repeated until the destination has history of its own.
type StoreCopy struct {
	// Settings and To are called often. The copy stops if they change, or would refuse a push.
	Settings func() (Settings, error)
	To       func() (Remote, error)

	// Confirm is shown both ends before any request is made, and stops the copy by returning an error.
	Confirm func(from, to Pin) error

	Seen     []RevisionID   // published revisions, in full; a source that has lost any is refused
	Progress func(Progress) // if set, called once for each object, never concurrently
}

// Copied says what the destination has after a copy, all of which was read back from it.
type Copied struct {
	Entries, NewEntries int // of the log, and how many of them this copy added
	Texts, NewTexts     int // likewise for the revisions' texts
	Removed             int // texts of an earlier copy that forget or gc has since removed from the source

	Damaged []string // old texts that were left out because the source's are damaged, each as NOTE@REV
	Behind  bool     // the source gained entries during the copy
}

// Run makes the copy. Wherever it stops, the destination is valid.
func (c StoreCopy) Run(ctx context.Context) (Copied, error) {
	scratch, err := os.MkdirTemp("", "ohmem-copy-")
	if err != nil {
		return Copied{}, err
	}
	defer os.RemoveAll(scratch)
	ends, err := c.connect(ctx, scratch)
	if err != nil {
		return Copied{}, err
	}
	defer ends.close()
	if err := c.Confirm(Pin(ends.from.place), Pin(ends.to.place)); err != nil {
		return Copied{}, err
	}
	job, err := c.job(ends)
	if err = cmp.Or(err, ends.allowed()); err != nil {
		return Copied{}, err
	}
	copied, err := job.Run(ctx)
	if err != nil && hint.Of(err) == "" {
		err = hint.With(err, "nothing was lost; run the same command again")
	}
	return Copied(copied), err
}

func (c StoreCopy) job(ends *copyEnds) (engine.Copy, error) {
	job := engine.Copy{
		From: ends.from, To: ends.to, Reopen: ends.reopen, Allowed: ends.allowed, Admit: ends.admit,
		Seen: make([]note.ID, len(c.Seen)), Folders: []store.Key{originsFolder, aboutFolder}, Nonce: note.NewID,
		Progress: func(stage engine.State, done, total int) {
			if c.Progress != nil {
				c.Progress(Progress{State(stage), done, total})
			}
		},
	}
	for i, id := range c.Seen {
		if err := job.Seen[i].UnmarshalText([]byte(id)); err != nil {
			return job, fmt.Errorf("the revision %q: %w", id, err)
		}
	}
	return job, nil
}

// settings returns those of both ends, unless the user's forbid the copy.
func (c StoreCopy) settings() (from, to Settings, err error) {
	from, err = c.Settings()
	if err = cmp.Or(err, from.Blocked); err != nil {
		return from, to, err
	}
	to = Settings{Project: from.Project, Pattern: from.Pattern}
	if to.Remote, err = c.To(); err != nil {
		return from, to, err
	}
	to.Remote.TrustedKeys = from.Remote.TrustedKeys
	return from, to, refuseCopy(from, to.Remote)
}

func refuseCopy(from Settings, to Remote) error {
	switch {
	case from.Remote.ReadOnly:
		return hint.With(fmt.Errorf("%w, so its notes cannot be copied", ErrReadOnly), "`ohmem config sync.role` shows its role; copy from a machine that may write")
	case to.ReadOnly:
		return hint.With(readOnly{fmt.Errorf("the sign-in to %s is read-only", to.URL)}, "sign in to it again without --read-only")
	case from.Pin == Pin{}:
		return hint.With(errors.New("these notes have never been synced, so they have no published history"),
			"run `ohmem sync` first, or choose where they go with `ohmem config account NAME`")
	case to.User != from.Pin.User:
		err := fmt.Errorf("%w: these notes belong to %s, and the sign-in to %s is as %s", ErrDecision, from.Pin.User, to.URL, to.User)
		return hint.With(err, "notes are never copied to another user; sign in to that store again with --user %s", from.Pin.User)
	}
	return nil
}

type readOnly struct{ error }

func (readOnly) Is(target error) bool { return target == ErrReadOnly }

// connect opens both ends, and makes no request.
func (c StoreCopy) connect(ctx context.Context, scratch string) (*copyEnds, error) {
	from, to, err := c.settings()
	if err != nil {
		return nil, err
	}
	ends := &copyEnds{settings: c.settings, scratch: scratch}
	if ends.from, err = from.open(ctx, filepath.Join(scratch, "from")); err != nil {
		return nil, err
	}
	if ends.to, err = to.open(ctx, filepath.Join(scratch, "to")); err != nil {
		return nil, errors.Join(err, ends.from.Close())
	}
	if a, b := ends.from.place, ends.to.place; a.Endpoint == b.Endpoint && (a.URL == b.URL || a.Destination == b.Destination) {
		ends.close()
		return nil, hint.With(fmt.Errorf("%w, %s", engine.ErrSamePlace, b.URL), "give --to the name of a sign-in to another store; a new key needs a new folder, prefix or repository")
	}
	return ends, nil
}
