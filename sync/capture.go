package sync

import (
	"context"
	"errors"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/disk"
)

const (
	// settlePatience outlasts the grace of a deletion, and bounds the wait behind a writer that never pauses.
	settlePatience = time.Second
	settleStep     = 10 * time.Millisecond

	// A scan takes at most one part in scanShare of the time.
	scanShare, scanOften, scanSeldom = 200, 500 * time.Millisecond, 15 * time.Second
)

// Settle records every save that has finished, waiting briefly for those that are about to. The other
// methods see only what has been recorded; [Vault.Sync] settles by itself. A cache that is full or
// damaged is no error here, so that the notes can still be read: [Vault.Status] tells of it.
func (v *Vault) Settle(ctx context.Context) error {
	if err := v.settle(ctx); err != nil && v.replica.Summary().Trouble == nil {
		return err
	}
	return nil
}

func (v *Vault) settle(ctx context.Context) error {
	if !v.replica.Attached() {
		if err := v.scan(); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(settlePatience); ; {
		began := time.Now()
		until, err := v.replica.Settle()
		if err != nil || until.Before(began) || began.After(deadline) {
			return err
		}
		if err := sleep(ctx, min(time.Until(until), settleStep)); err != nil {
			return err
		}
	}
}

func (v *Vault) scan() error {
	err := v.dir.follow(v.replica, v.options.Belongs)
	if err == nil {
		err = v.replica.Scan()
	}
	if errors.Is(err, disk.ErrGone) {
		return hint.With(err, "nothing was deleted elsewhere; the notes come back once %s is there again", v.options.Dir)
	}
	return err
}

// tick does what the passing of time calls for, for as long as the vault is open.
func (v *Vault) tick(ctx context.Context) {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for trouble := v.troubleLog("cannot record saves"); ; {
		pause, err := v.replica.Tick()
		trouble(err)
		timer.Reset(pause)
		select {
		case <-ctx.Done():
			return
		case <-v.replica.Wake():
		case <-timer.C:
		}
	}
}

// watch finds the saves that no mount reports.
func (v *Vault) watch(ctx context.Context) {
	for trouble := v.troubleLog("cannot scan the notes"); ; {
		pause := scanSeldom
		if began := time.Now(); !v.replica.Attached() {
			trouble(v.scan())
			pause = min(max(time.Since(began)*scanShare, scanOften), scanSeldom)
		}
		if sleep(ctx, pause) != nil {
			return
		}
	}
}

// troubleLog returns a function that logs a lasting failure once.
func (v *Vault) troubleLog(message string) func(error) {
	failing := false
	return func(err error) {
		if err != nil && !failing {
			v.options.Log.Warn(message, "error", err)
		}
		failing = err != nil
	}
}
