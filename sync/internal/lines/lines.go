// Package lines tells which lines of a note a save has kept, edited, added or lost, and puts lost ones
// back. Order, indentation, blank lines and encoding make no difference. It is pure.
package lines

import (
	"slices"
	"strings"
)

// A Text is some lines, trimmed and none blank. One may occur several times.
type Text []string

// Of returns the lines of a note.
func Of(body []byte) (t Text) {
	for _, line := range decode(body).lines {
		if key := keyOf(line); key != "" {
			t = append(t, key)
		}
	}
	return t
}

func keyOf(line string) string {
	return strings.TrimSpace(asUTF8(strings.ReplaceAll(line, "\x00", "")))
}

// Split returns the lines that other has too, and the rest. Of equal lines, the first ones are shared.
func (t Text) Split(other Text) (shared, rest Text) {
	left := make(map[string]int, len(other))
	for _, line := range other {
		left[line]++
	}
	for _, line := range t {
		if left[line]--; left[line] >= 0 {
			shared = append(shared, line)
		} else {
			rest = append(rest, line)
		}
	}
	return shared, rest
}

// Without returns the lines that other lacks.
func (t Text) Without(other Text) Text {
	_, rest := t.Split(other)
	return rest
}

// A Change is how a note went from one text to a newer one.
type Change struct{ Old, New Text }

// Empty reports whether the change only moved lines or altered spacing.
func (c Change) Empty() bool { return len(c.Old) == len(c.New) && len(c.New.Without(c.Old)) == 0 }

// A Fate is what a save made of a change.
type Fate struct {
	Lost    Text // the change added them, and the save has them in no form
	Back    Text // the change removed them, and the save has them
	Gone    Text // the change removed them, and so has the save
	Own     Text // only the save has them, and they are no edits of the change's
	Removed Text // both texts have them, and the save does not
}

// Lacks reports whether the save undoes some of the change.
func (f Fate) Lacks() bool { return len(f.Lost)+len(f.Back) > 0 }

// SetsFields reports whether each line that is lost is one like "state: idle" or "n=3", to which first the
// change and then the save gave another value.
func (f Fate) SetsFields() bool {
	lost := f.Lost.labels()
	return len(f.Back) == 0 && len(lost) == len(f.Lost) && len(lost) > 0 && len(lost.Without(f.Gone.labels()))+len(lost.Without(f.Own.labels())) == 0
}

func (t Text) labels() (labels Text) {
	for _, line := range t {
		if end := strings.IndexAny(line, ":="); end > 0 {
			labels = append(labels, line[:end])
		}
	}
	return labels
}

// In compares a change with a save.
func (c Change) In(saved Text, likeness Likeness) (f Fate) {
	var missing, fresh Text
	missing, f.Removed = c.New.Without(saved).Split(c.New.Without(c.Old))
	removed := c.Old.Without(c.New)
	f.Back, fresh = saved.Without(c.New).Split(removed)
	f.Gone = removed.Without(f.Back)
	f.Lost, f.Own = c.Unedited(missing, fresh, likeness)
	return f
}

// Unedited pairs lines that the change added and a save lacks with the save's fresh lines that are edits
// of them. It returns what is left of each.
func (c Change) Unedited(missing, fresh Text, likeness Likeness) (lost, own Text) {
	if len(missing) == 0 || len(fresh) == 0 {
		return missing, fresh
	}
	m := newMatcher(c, likeness)
	candidates := make([]words, len(fresh))
	for i, line := range fresh {
		candidates[i] = wordsOf(line)
	}
	own = slices.Clone(fresh)
	for _, line := range missing {
		was := wordsOf(line)
		if i := m.find(was, candidates); i >= 0 {
			candidates, own = slices.Delete(candidates, i, i+1), slices.Delete(own, i, i+1)
		} else {
			lost = append(lost, line)
		}
	}
	return lost, own
}
