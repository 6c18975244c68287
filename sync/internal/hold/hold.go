// Package hold decides whether a change may be published: it recognises wipes, screens new text and
// applies the limits. It is pure.
package hold

import (
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/screen"
)

type Reason string

const (
	Wipe        Reason = "wipe"
	Git         Reason = "git"
	Markers            = Reason(screen.Markers)
	NULBytes           = Reason(screen.NULBytes)
	Credential         = Reason(screen.Credential)
	CutShort    Reason = "cut_short"
	TooLarge    Reason = "too_large"
	TooMany     Reason = "too_many"
	MissingBody Reason = "missing_body"
	Unwritable  Reason = "unwritable"
	Unreadable  Reason = "unreadable"
	SameName    Reason = "same_name"
	Open        Reason = "open"
)

// A Held note is usable here, but is neither published nor merged. It does not stop the others.
type Held struct {
	Path   string
	Reason Reason
	Detail string
	Hint   string    // the way out
	Tips   []note.ID // the drafts whose findings Detail gives
}

var explanations = map[Reason]struct{ detail, hint string }{
	Wipe: {"deleted or emptied along with many others, or with its folder",
		"ohmem restore --deleted brings them back; ohmem sync --confirm-deletes deletes them on every machine"},
	Git: {"git removed it, took lines out of it or brought it back; other machines keep their version",
		"to undo git's change, run ohmem restore NOTE or undo it in git; ohmem restore --deleted brings back every note that git removed; " +
			"ohmem sync --allow NOTE publishes git's change"},
	Markers:    {"", "finish the merge in the note, or run ohmem sync --allow NOTE"},
	NULBytes:   {"", "ohmem restore NOTE undoes the change; ohmem sync --allow NOTE sends it as it is"},
	Credential: {"", "take it out of the note, or run ohmem sync --allow NOTE"},
	CutShort: {"its last save failed part-way, as on a full disk",
		"save it again; ohmem restore NOTE undoes the change; ohmem sync --allow NOTE sends it as it is"},
	TooLarge: {"over the limit of 1 MiB for a note", "split it or shorten it; until then it stays on this machine only"},
	TooMany:  {"the vault is at its limit of 100,000 notes, deleted ones included", "put new notes in another project"},
	MissingBody: {"", "run ohmem doctor --deep on a machine that has the note, " +
		"or ohmem resolve NOTE --mine to keep what is here"},
	Unwritable: {"", "move whatever is in its way on this machine, or rename the note on another machine"},
	Unreadable: {"", "fix the cause; ohmem does not treat the note as deleted, and will try again"},
	SameName:   {"another file has the same name in a different Unicode form", "rename one of the two"},
	Open:       {"", "it syncs once it is closed; have the program close it, or end the program"},
}

// Explain describes a held note to its owner.
func Explain(path string, reason Reason, detail string) Held {
	e := explanations[reason]
	if e.detail != "" && detail != "" {
		e.detail += "; "
	}
	return Held{Path: path, Reason: reason, Detail: e.detail + detail, Hint: e.hint}
}

// A Verdict is why a draft is held. The zero value holds nothing.
type Verdict struct {
	Reason Reason
	Detail string
}

// A Draft is what decides whether one unpublished change is held.
type Draft struct {
	Screened  Verdict
	Loss      Loss // of its note
	Empty     bool // it deletes or empties the note
	New       bool // the store has never had the note
	Published int  // how many notes the store has
}

// Verdict returns the weightiest reason to hold the draft.
func (d Draft) Verdict() Verdict {
	switch {
	// Rule: A wipe is held until it is confirmed.
	case d.Loss.Held && d.Empty && d.Screened.Reason != Git:
		return Verdict{Reason: Wipe}
	case d.New && d.Published >= note.MaxNotes:
		return Verdict{Reason: TooMany}
	}
	return d.Screened
}
