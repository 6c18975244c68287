package sync

import (
	"ohmem/sync/internal/replica"
)

// A HoldReason is why a note is held.
type HoldReason string

// The reasons. More may be added.
const (
	HoldWipe        = HoldReason(replica.Wipe)        // one of many notes deleted or emptied at once
	HoldMarkers     = HoldReason(replica.Markers)     // git's paired conflict markers
	HoldNULBytes    = HoldReason(replica.NULBytes)    // in text that had none
	HoldCredential  = HoldReason(replica.Credential)  // a private key or a token
	HoldCutShort    = HoldReason(replica.CutShort)    // its last save failed part-way
	HoldTooLarge    = HoldReason(replica.TooLarge)    // over MaxNoteSize
	HoldTooMany     = HoldReason(replica.TooMany)     // the vault is at its limit of notes
	HoldMissingBody = HoldReason(replica.MissingBody) // the store lacks its text, or has it damaged
	HoldUnwritable  = HoldReason(replica.Unwritable)  // its name cannot be written here
	HoldUnreadable  = HoldReason(replica.Unreadable)  // its file or folder cannot be read
	HoldSameName    = HoldReason(replica.SameName)    // another file has its name in another Unicode form
)

// A Held note is usable here, but is neither published nor merged. It does not stop the others.
type Held struct {
	Path   string     `json:"path"`
	Reason HoldReason `json:"reason"`
	Detail string     `json:"detail"`
	Hint   string     `json:"hint"` // the way out
}

func heldOf(h replica.Held) Held { return Held{h.Path, HoldReason(h.Reason), h.Detail, h.Hint} }

// Allow lets a note that is held for what it contains be published.
func (v *Vault) Allow(path string) error { return v.replica.Allow(path) }

// ConfirmDeletes lets a held wipe be published, and returns its notes.
func (v *Vault) ConfirmDeletes() ([]string, error) { return v.replica.ConfirmDeletes() }
