package merge

import "fmt"

// Declined says why two edits could not be combined safely.
type Declined struct {
	Reason string
	Line   int // of the base, from 1; 0 when no line of the base is the cause
}

func (d *Declined) Error() string {
	if d.Line == 0 {
		return d.Reason
	}
	return fmt.Sprintf("%s (line %d of the original)", d.Reason, d.Line)
}

const (
	notText       = "the note is not UTF-8 text"
	tooLong       = "the note has more than 100,000 lines"
	tooMuchNew    = "both sides added too much text to check it for duplicates"
	sameWords     = "both sides changed the same words"
	sameLine      = "both sides changed the same line"
	sameSentence  = "both sides changed the same sentence"
	sameFence     = "both sides changed the same lines of a code block or comment"
	sameKey       = "both sides gave the same key different values"
	sameName      = "both sides added an entry with the same label, id or link"
	sameSection   = "both sides wrote the same new passage differently"
	nearCopies    = "both sides added nearly the same text"
	deletedEdited = "one side deleted what the other changed"
	movedApart    = "the two sides put the same lines in different orders or places"
	addedApart    = "both sides added the same line in different places"
	createdApart  = "both sides created the note, with different text"
	unclearOrder  = "both sides added to the same place, where the order matters"
	lostPlace     = "one side added text to a part that the other removed or rearranged"
	lostHeading   = "one side wrote under a heading or item that the other changed"
	lostColumns   = "one side changed a table's columns and the other changed its rows"
	lostNumbers   = "the numbers of a list would no longer be right"
	unclearCopy   = "the sides changed different copies of a repeated line"
	brokenSyntax  = "the two changes together would break the note's syntax"
)

// decline blames the line with the given identity, if the base has it.
func (m *merger) decline(reason string, at id) *Declined {
	if !m.inBase(at) {
		return &Declined{Reason: reason}
	}
	return &Declined{Reason: reason, Line: m.base.note[at].number}
}
