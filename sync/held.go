package sync

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/screen"
)

// A HoldReason is why a note is held.
type HoldReason string

// The reasons. More may be added.
const (
	HoldWipe        = HoldReason(hold.Wipe)        // one of many notes deleted or emptied at once, or gone with its folder
	HoldGit         = HoldReason(hold.Git)         // a pull or a change of branch removed it, took lines out or brought it back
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

	// Revisions has the ids, with spaces between them, of the drafts whose findings Detail gives. It is
	// empty unless the note is held for what it contains.
	Revisions string `json:"revisions,omitempty"`
}

func heldOf(h hold.Held) Held {
	return Held{h.Path, HoldReason(h.Reason), h.Detail, h.Hint, strings.Join(convert(h.Tips, note.ID.String), " ")}
}

func (h Held) tips() (ids []note.ID, err error) {
	for word := range strings.FieldsSeq(h.Revisions) {
		var id note.ID
		if id.UnmarshalText([]byte(word)) != nil {
			return nil, fmt.Errorf("%w: %q is not the whole id of a revision", fs.ErrInvalid, word)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// MarkShown records that a person has been shown these held notes, as [Vault.Status] gave them.
func (v *Vault) MarkShown(held []Held) error {
	shown := map[string][]note.ID{}
	for _, h := range held {
		tips, err := h.tips()
		if err != nil {
			return err
		}
		if len(tips) > 0 {
			shown[h.Path] = tips
		}
	}
	return v.replica.MarkShown(shown)
}

// Allow lets a note that is held for what it contains be published. If the note has gained findings since
// it was given to [Vault.MarkShown], Allow fails with [ErrDecision] and names them, which counts as showing them.
func (v *Vault) Allow(path string) error {
	_, err := v.AllowShown(Held{Path: path})
	return err
}

// AllowShown is [Vault.Allow] for a caller that knows what was shown, and returns what it allowed. It needs
// only Path and Revisions, and without Revisions it goes by what was last marked.
func (v *Vault) AllowShown(shown Held) (Held, error) {
	tips, err := shown.tips()
	if err != nil {
		return Held{}, err
	}
	allowed, err := v.replica.Allow(shown.Path, tips)
	if errors.Is(err, replica.ErrUnseen) {
		err = hint.With(history.Refuse(ErrDecision, "%v", err), "%s", hint.Of(err))
	}
	return heldOf(allowed), err
}

// Mask returns text with each credential that would hold a note replaced by a few words, such as
// "[masked: a GitHub token]". The other lines keep their numbers. Mask a text before cutting it.
func Mask(text string) string { return screen.Mask(text) }

// ConfirmDeletes lets a held wipe be published, and returns its notes.
func (v *Vault) ConfirmDeletes() ([]string, error) { return v.replica.ConfirmDeletes() }

// TooLarge returns the notes that are held as [HoldTooLarge], for which [Vault.Text] gives an earlier text.
// Unlike [Vault.Status], it takes no longer when many notes are unpublished.
func (v *Vault) TooLarge() []string { return v.replica.TooLarge() }
