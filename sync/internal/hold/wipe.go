package hold

import (
	"time"

	"ohmem/sync/internal/settle"
)

// A wipe is wipeSize notes deleted or emptied within Window, or all of wipeAll or more. However few
// they are, notes that go with their folder are one too.
const (
	wipeSize = 10
	wipeAll  = 3
	Window   = time.Hour
)

// A Loss is the deleting or emptying of a note on this machine, until it is confirmed or undone.
type Loss struct {
	At   time.Time
	Held bool // it is part of a wipe. This is stored, so that neither time nor a new note releases one.
}

// A Manner is how a note was lost.
type Manner int

const (
	Singly     Manner = iota // as far as is known, someone meant this very note
	ByGit                    // by a pull or a change of branch, which is held for that
	InWalk                   // by a program that was going through the whole directory
	WithFolder               // in a clean-up or removal of what the directory is part of
)

// Recent reports whether a loss still counts towards a wipe.
func (l Loss) Recent(now time.Time) bool { return !l.At.IsZero() && now.Sub(l.At) <= Window }

// IsWipe reports whether the recent losses that are not held yet are a wipe, or go on with the one that
// lastHeld belongs to. textsLeft counts the notes that still have text.
func IsWipe(latest Manner, losses, textsLeft int, lastHeld Loss, now time.Time) bool {
	if latest == WithFolder || latest == InWalk && textsLeft == 0 {
		return true
	}
	// Rule: The loss of all of three or more notes is a wipe.
	if losses >= wipeAll && textsLeft == 0 {
		return true
	}
	return lastHeld.Recent(now) || losses >= wipeSize
}

// Wait returns how long to keep losses out of a push, so that it does not take the start of a wipe
// before the rest has been counted. They wait for a grace after the latest of them, and then for the
// notes that went missing within that grace.
func Wait(latest time.Time, missing []time.Time, now time.Time) time.Duration {
	since := min(Window, now.Sub(latest).Abs())
	wait := max(0, settle.Grace-since)
	for _, went := range missing {
		if age := now.Sub(went); since-age < settle.Grace {
			wait = max(wait, settle.Grace-age, settle.Tick)
		}
	}
	return wait
}
