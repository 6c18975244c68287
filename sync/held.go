package sync

import (
	"ohmem/sync/internal/hold"
)

// A HoldReason is why a note is held.
type HoldReason string

// The reasons. More may be added.
const (
	HoldWipe        = HoldReason(hold.Wipe)        // one of many notes deleted or emptied at once
	HoldMarkers     = HoldReason(hold.Markers)     // git's paired conflict markers
	HoldNULBytes    = HoldReason(hold.NULBytes)    // in text that had none
	HoldCredential  = HoldReason(hold.Credential)  // a private key or a token
	HoldCutShort    = HoldReason(hold.CutShort)    // its last save failed part-way
	HoldTooLarge    = HoldReason(hold.TooLarge)    // over MaxNoteSize
	HoldTooMany     = HoldReason(hold.TooMany)     // the vault is at its limit of notes
	HoldMissingBody = HoldReason(hold.MissingBody) // the store lacks its text, or has it damaged
	HoldUnwritable  = HoldReason(hold.Unwritable)  // its name cannot be written here
	HoldUnreadable  = HoldReason(hold.Unreadable)  // its file or folder cannot be read
	HoldSameName    = HoldReason(hold.SameName)    // another file has its name in another Unicode form
	HoldOpen        = HoldReason(hold.Open)        // a program keeps it open for writing
)

// A Held note is usable here, but is neither published nor merged. It does not stop the others.
type Held struct {
	Path   string     `json:"path"`
	Reason HoldReason `json:"reason"`
	Detail string     `json:"detail"`
	Hint   string     `json:"hint"` // the way out
}

func heldOf(h hold.Held) Held { return Held{h.Path, HoldReason(h.Reason), h.Detail, h.Hint} }

// Allow lets a note that is held for what it contains be published.
func (v *Vault) Allow(path string) error { return v.replica.Allow(path) }

// ConfirmDeletes lets a held wipe be published, and returns its notes.
func (v *Vault) ConfirmDeletes() ([]string, error) { return v.replica.ConfirmDeletes() }
