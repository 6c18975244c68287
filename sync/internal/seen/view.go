package seen

import (
	"slices"
	"time"

	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// A View is what a writer had seen of a note when it began to save. The zero View knows nothing.
type View struct {
	At      time.Time
	Removed note.ID // the text that the save began by taking away, if that has been recorded as a removal
	// The latest first. Each but the last may have been thrown away unread, which only the saved text can show.
	candidates []Basis
	inAgent    bool // the writer is in an agent's session
	unread     bool // and there is no sign that the model saw any of them
}

// A Basis is the revision that a save was made from. The zero Basis says that nothing is known.
type Basis struct {
	Rev      note.ID
	Torn     bool // the writer may have read part of it, or another version
	Partial  bool // the writer has not finished
	Reopened bool // the writer's session has opened a newer one
}

// View returns what bears on a save that a process begins now.
func (rs *Readers) View(by settle.Process, name note.Name, now time.Time) View {
	writer := rs.member(by)
	v, before := View{At: now, inAgent: writer.underAgent(), unread: writer.underAgent()}, rs.order+1
	if r, resumes := rs.removalBy(writer, name); resumes {
		v.At, v.Removed = r.Began, r.Before
	}
	for m := range writer.chain() {
		for _, s := range slices.Backward(m.counting(name, writer)) {
			if s.order >= before {
				continue
			}
			before = s.order
			doubtful, r := s.doubtful(writer, v.At), s.reading
			c := rs.follow(s, m, writer, name)
			c.Reopened = len(v.candidates) > 0
			v.candidates = append(v.candidates, c)
			v.unread = v.unread && doubtful && (s.unread || r != nil && (r.by == writer || r.searches()))
			if !doubtful {
				return v
			}
		}
	}
	return v
}

// Revisions returns those that the save may have been made from, the oldest first.
func (v View) Revisions() (ids []note.ID) {
	for _, c := range slices.Backward(v.candidates) {
		ids = append(ids, c.Rev)
	}
	return ids
}

// Torn reports whether the save may have been made from part of a text.
func (v View) Torn() bool {
	return slices.ContainsFunc(v.candidates, func(c Basis) bool { return c.Torn })
}

// Basis returns what a text was made from. A doubtful read is passed over if the text both lacks what
// that read would have brought and has a line of its own. One that only removes lines, or sets a field
// again, is a script's. text gives a revision's lines, if they are here.
func (v View) Basis(saved []byte, text func(note.ID) (lines.Text, bool)) Basis {
	if len(v.candidates) == 0 {
		return Basis{}
	}
	read := v.candidates[0]
	for _, earlier := range v.candidates[1:] {
		if read.Torn {
			break
		}
		if earlier.Rev == read.Rev {
			continue
		}
		old, known := text(earlier.Rev)
		newer, _ := text(read.Rev)
		fate := lines.Change{Old: old, New: newer}.In(lines.Of(saved), lines.Close)
		composed := len(fate.Own) > 0 && !fate.SetsFields()
		if v.inAgent { // a model is no worker, so any change of its own gives it away
			composed = len(fate.Own)+len(fate.Removed) > 0
		}
		switch {
		case slices.Equal(old, newer):
		// Rule: A read in the last moment before a save does not hide an earlier one.
		case composed && (fate.Lacks() || !known || earlier.Torn && len(fate.Removed) > 0):
			read = earlier
			// If it follows the later read in lacking some lines, it may well have been made from that.
			read.Torn = read.Torn || len(fate.Gone) > 0
		default:
			return read
		}
	}
	return read
}

// Blind reports whether a save that was made from the present text may still have dropped lines that
// nobody saw.
func (v View) Blind(present note.ID, saved []byte, text func(note.ID) (lines.Text, bool)) bool {
	if !v.unread || len(v.candidates) == 0 {
		return len(v.candidates) == 0
	}
	old, _ := text(present)
	return len(lines.Of(saved).Without(old)) > 0
}
