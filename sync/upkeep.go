package sync

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
)

// DefaultKeep is how long superseded text is usually kept.
const DefaultKeep = engine.DefaultKeep

// A Space is an amount of stored text.
type Space struct {
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
}

// Reclaimed says what was removed, or would be.
type Reclaimed struct {
	Store        Space  `json:"store"`
	Cache        Space  `json:"cache"`
	Backups      Space  `json:"backups"`
	StoreSkipped string `json:"store_skipped"` // if set, why the store was left alone
}

// GC removes the text that was superseded longer ago than keep, from the store and from this machine,
// and backups as old. It removes no entry of the log, no current text, and nothing that a conflict needs.
func (v *Vault) GC(ctx context.Context, keep time.Duration, dryRun bool) (r Reclaimed, err error) {
	before := time.Now().Add(-keep)
	stored, err := v.engine.GC(ctx, before, dryRun)
	if r.Store = Space(stored); barred(err) {
		r.StoreSkipped = err.Error()
	} else if err != nil {
		return r, err
	}
	cached, err := v.replica.Collect(before, dryRun)
	if r.Cache = Space(cached); err != nil {
		return r, err
	}
	backups := backup.Folder(v.options.Backups)
	copies, err := backups.All()
	for _, c := range copies {
		if c.Time.Before(before) {
			if (*ledger.Space)(&r.Backups).Add(c.Size); !dryRun {
				err = errors.Join(err, backups.Remove(c))
			}
		}
	}
	return r, err
}

// barred reports whether the user has chosen that the store is not to be written.
func barred(err error) bool {
	return errors.Is(err, ErrOff) || errors.Is(err, ErrSignedOut) || errors.Is(err, ErrReadOnly)
}

// Forget erases the text of every revision of a note but its heads: from the store, from this machine,
// and from each other machine when that next syncs. Unless the vault has never synced, it needs the store.
func (v *Vault) Forget(ctx context.Context, path, program string) (r Reclaimed, err error) {
	v.replica.Erased()
	if terms := v.terms(); terms.Blocked != nil && terms.Pin == (engine.Pin{}) {
		r.StoreSkipped = "these notes have never been synced"
		var purges []note.Revision
		if purges, err = v.replica.Link().Purges(path, program, false); err == nil {
			err = v.replica.Link().PurgeHere(purges)
		}
	} else {
		var stored ledger.Space
		stored, err = v.engine.Forget(ctx, path, program)
		r.Store = Space(stored)
	}
	erased := v.replica.Erased()
	r.Cache, r.Backups = Space(erased.Cache), Space(erased.Backups)
	return r, err
}

// Verified says what a check of every hash found. Mended and Damaged hold a sentence for each body.
type Verified struct {
	CacheBodies  int      `json:"cache_bodies"`
	StoreBodies  int      `json:"store_bodies"`
	Mended       []string `json:"mended"`
	Damaged      []string `json:"damaged"`
	StoreSkipped string   `json:"store_skipped"` // if set, why the store was not checked
}

// Verify checks every hash in the cache and the store, and mends each from the other where it can.
func (v *Vault) Verify(ctx context.Context) (r Verified, err error) {
	count, damaged, err := v.replica.VerifyCache()
	if r.CacheBodies = count; err != nil {
		return r, err
	}
	for _, rev := range damaged {
		finding := fmt.Sprintf("%s@%.8s: its text is damaged in the cache", rev.Path, rev.ID)
		if _, _, err := v.Read(ctx, rev.Path, revisionID(rev.ID)); err == nil {
			r.Mended = append(r.Mended, finding+"; it has been replaced")
		} else {
			r.Damaged = append(r.Damaged, finding)
		}
	}
	found, err := v.engine.Verify(ctx)
	r.StoreBodies, r.Mended, r.Damaged = found.Bodies, append(r.Mended, found.Mended...), append(r.Damaged, found.Damaged...)
	if err != nil {
		r.StoreSkipped = err.Error()
	}
	return r, ctx.Err()
}
