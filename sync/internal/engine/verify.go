package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// DefaultKeep is how long superseded text is kept, unless the user says otherwise.
const DefaultKeep = 90 * 24 * time.Hour

// Findings say, in sentences, what a check of the store's hashes turned up.
type Findings struct {
	Bodies          int
	Mended, Damaged []string
}

// Verify checks the whole log and every body against its hash, and sends again the text that the store
// has lost and this machine has.
func (e *Engine) Verify(ctx context.Context) (f Findings, err error) {
	r := new(round)
	err = e.run(ctx, r, func(ctx context.Context) error {
		if err := r.exchange(ctx, nil); err != nil {
			return err
		}
		log, err := r.manifest()
		if err == nil {
			_, err = r.present(ctx, reading{Manifest: log, tag: r.tag}, func([]manifest.Entry) error { return nil })
		}
		if errors.Is(err, manifest.ErrInvalid) {
			f.Damaged = append(f.Damaged, err.Error())
		} else if err != nil {
			return err
		}
		if err := r.inspect(ctx, r.worthKeeping(), &f); err != nil || len(f.Mended) == 0 {
			return err
		}
		return r.exchange(ctx, swapAnyway)
	})
	return f, err
}

// swapAnyway makes puts and deletes take effect in a store that sends them with the manifest.
func swapAnyway(context.Context) ([]ledger.Entry, bool, error) { return nil, true, nil }

// worthKeeping returns the published revisions whose text gc would leave in the store.
func (r *round) worthKeeping() (kept []history.Aged) {
	for aged := range r.Replica.Ages(r.Replica.Now().Add(-DefaultKeep)) {
		kept = append(kept, slices.DeleteFunc(aged, func(a history.Aged) bool { return a.Expired || a.Draft() })...)
	}
	return kept
}

// resend makes sure that the store has the text that this machine has, once in a round.
func (r *round) resend(ctx context.Context) (sent bool, err error) {
	if r.resent == nil {
		here := slices.DeleteFunc(r.worthKeeping(), func(a history.Aged) bool {
			_, ok := r.Replica.Body(a.Revision.Revision)
			return !ok
		})
		var f Findings
		if err := r.inspect(ctx, here, &f); err != nil {
			return false, err
		}
		r.resent = &f
	}
	return len(r.resent.Mended) > 0, nil
}

func (r *round) inspect(ctx context.Context, revisions []history.Aged, f *Findings) error {
	faults := make([]error, len(revisions))
	err := r.withProgress(ctx, Fetching, len(revisions), func(ctx context.Context, i int) error {
		_, err := r.body(ctx, revisions[i].Revision.Revision)
		if store.Lacks(err) {
			faults[i], err = err, nil
		}
		return err
	})
	if f.Bodies = len(revisions); err != nil || errors.Join(faults...) == nil {
		return err
	}
	repaired, err := r.repair(ctx, revisions, faults)
	for i, rev := range revisions {
		switch finding := describe(rev.Revision.Revision, faults[i]); {
		case repaired[i]:
			f.Mended = append(f.Mended, finding+"; it has been sent again")
		case faults[i] != nil && (rev.Head || !errors.Is(faults[i], store.ErrNotFound)): // gc may have been told to keep less
			f.Damaged = append(f.Damaged, finding)
		}
	}
	return err
}

func (r *round) repair(ctx context.Context, revisions []history.Aged, faults []error) ([]bool, error) {
	repaired := make([]bool, len(revisions))
	if r.terms.ReadOnly {
		return repaired, nil
	}
	if err := r.admit(ctx); err != nil {
		return repaired, err
	}
	return repaired, r.withProgress(ctx, Pushing, len(revisions), func(ctx context.Context, i int) (err error) {
		if faults[i] != nil {
			repaired[i], err = r.putBody(ctx, revisions[i].Revision.Revision)
		}
		return err
	})
}

func describe(rev note.Revision, fault error) string {
	return fmt.Sprintf("%s@%.8s: %v", rev.Path, rev.ID, fault)
}
