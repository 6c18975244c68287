package replica

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/screen"
)

// A Reason is why a note is held.
type Reason string

// The reasons.
const (
	Wipe        Reason = "wipe"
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
)

// A Held note is usable here, but is neither published nor merged. It does not stop the others.
type Held struct {
	Path   string
	Reason Reason
	Detail string
	Hint   string // the way out
}

var explanations = map[Reason]struct{ detail, hint string }{
	Wipe: {"one of many notes deleted or emptied at once",
		"ohmem restore --deleted brings them back; ohmem sync --confirm-deletes passes the deletions on"},
	Markers:    {"", "finish the merge in the note, or run ohmem sync --allow NOTE"},
	NULBytes:   {"", "ohmem restore NOTE undoes the change; ohmem sync --allow NOTE sends it as it is"},
	Credential: {"", "take it out of the note, or run ohmem sync --allow NOTE"},
	CutShort: {"its last save failed part-way, as on a full disk",
		"save it again; ohmem restore NOTE undoes the change; ohmem sync --allow NOTE sends it as it is"},
	TooLarge: {"over the limit of 1 MiB for a note", "split it or shorten it; until then it stays on this machine only"},
	TooMany:  {"the vault is at its limit of 100,000 notes, deleted ones included", "keep further notes in another project"},
	MissingBody: {"", "run ohmem doctor --deep on a machine that has the note, " +
		"or ohmem resolve NOTE --mine to keep what is here"},
	Unwritable: {"", "clear the way for it here, or rename the note on another machine"},
	Unreadable: {"", "mend the cause; the note is not taken for deleted, and is tried again"},
	SameName:   {"another file has the same name in a different Unicode form", "rename one of the two"},
}

func held(path string, reason Reason, detail string) Held {
	e := explanations[reason]
	return Held{path, reason, e.detail + detail, e.hint}
}

// screen holds a new draft for what it adds to the text that was published or allowed before.
func (r *Replica) screen(rec *record, t *tip, body []byte) {
	finding, found := screen.New(body, func() (accepted [][]byte) {
		hashes := []note.Hash{rec.allowed}
		for _, id := range t.bases {
			base, _ := r.revision(rec, id)
			hashes = append(hashes, base.Body)
		}
		for _, hash := range hashes {
			if text, ok := r.body(rec, hash); ok && !hash.IsZero() {
				accepted = append(accepted, text)
			}
		}
		return accepted
	})
	if found {
		t.hold, t.detail = Reason(finding.Kind), fmt.Sprintf("%s on line %d", finding.What, finding.Line)
	}
}

func (r *Replica) holdOn(rec *record, t tip) (Reason, string) {
	switch {
	// Rule: A wipe is held until it is confirmed.
	case rec.wiped && t.Size == 0:
		return Wipe, ""
	case len(rec.published) == 0 && r.total.published >= note.MaxNotes:
		return TooMany, ""
	}
	return t.hold, t.detail
}

// heldNotes lists every held note, once, by path.
func (r *Replica) heldNotes() []Held {
	all := maps.Clone(r.unread)
	for _, rec := range r.behind {
		if rec.blocked != nil {
			all[rec.blocked.Path] = rec.blocked.Held
		}
	}
	for _, notes := range []set{r.pending, r.wipe} {
		for _, rec := range notes {
			for _, t := range rec.tips {
				if reason, detail := r.holdOn(rec, t); reason != "" {
					all[rec.path()] = held(rec.path(), reason, detail)
				}
			}
		}
	}
	list := slices.AppendSeq([]Held{}, maps.Values(all))
	slices.SortFunc(list, func(a, b Held) int { return strings.Compare(a.Path, b.Path) })
	return list
}

// Allow lets a note be published as it is, and later with the same findings.
func (r *Replica) Allow(path string) error {
	return r.update(func() error {
		rec, err := r.known(path)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(rec.tips, func(t tip) bool { return t.hold != "" }) {
			return hint.With(refuse(fs.ErrInvalid, "%s is not held for anything that it contains", path),
				"ohmem status lists the held notes, each with its way out")
		}
		for i := range rec.tips {
			if t := &rec.tips[i]; t.hold != "" {
				t.hold, t.detail, rec.allowed = "", "", t.Body
			}
		}
		r.headsChanged(rec)
		signal(r.saved)
		return nil
	})
}
