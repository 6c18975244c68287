package sim

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
)

// An act is one thing that a user did to one note.
type act struct {
	note  string
	text  text // what it left there
	by    rune
	past  acts     // what it certainly replaced
	wrote []string // the lines that it added
	moved bool
	undid bool // it put back what was there before, while a push, a clone or an editor still had that change
}

// acts is a set of acts, by their place in the witness's list.
type acts uint64

// maxActs leaves room in a set for those that one more step, and coming to rest, can add.
const maxActs = 52

func (s acts) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
		}
	}
}

func (s acts) count() int { return bits.OnesCount64(uint64(s)) }

// A witness remembers what users did, and what they had been shown. From that alone follow two bounds
// on where a run may end: the lines that must still be there, and the versions that must not.
type witness struct {
	acts    []act
	dropped map[string]acts // by line: those who were shown it, and left it out
	roaming map[string]bool // lines that may have left the file they were written to
	trips   map[trip][]text // what each move took from one note to another
	spilled map[string]bool // lines whose folder was destroyed, so that only the store may have them
	merging bool            // some machine has had sync.merge set to auto
	cloned  bool            // some machine has been cloned
	amnesia bool            // some machine has lost its cache
	renamed bool            // a purge has named an upload, whose draft therefore gets a new id
	written int
}

type trip struct{ from, to string }

// origin is the acts that stand for each note's absence at the start.
var origin = acts(1)<<len(notes) - 1

func newWitness() witness {
	w := witness{dropped: map[string]acts{}, roaming: map[string]bool{}, trips: map[trip][]text{}, spilled: map[string]bool{}}
	for _, path := range notes {
		w.record(act{note: path, text: absent})
	}
	return w
}

func (w *witness) exhausted() bool { return len(w.acts) >= maxActs }

func (w *witness) newLine() string {
	w.written++
	return fmt.Sprintf("- %c%c\n", 'a'+w.written/26, 'a'+w.written%26)
}

func (w *witness) record(a act, dropped ...string) acts {
	self := acts(1) << len(w.acts)
	w.acts = append(w.acts, a)
	for _, line := range dropped {
		w.dropped[line] |= self
	}
	return self
}

func (w *witness) where(test func(act) bool) (s acts) {
	for i, a := range w.acts {
		if test(a) {
			s |= 1 << i
		}
	}
	return s
}

func (w *witness) on(path string) acts { return w.where(func(a act) bool { return a.note == path }) }

func (w *witness) leaving(path string, t text) acts {
	return w.where(func(a act) bool { return a.note == path && a.text == t })
}

func (w *witness) moves(path string) acts {
	return w.where(func(a act) bool { return a.note == path && a.moved })
}

func (w *witness) droppers() (s acts) {
	for _, by := range w.dropped {
		s |= by
	}
	return s
}

// owed returns the lines that nobody has dropped, unless that was before they were written again.
func (w *witness) owed() (lines []string) {
	for _, a := range w.acts {
		before := a.past
		if w.merging { // a merge may not see that another dropped the line before it was put back, and drops it again
			before &= w.where(func(b act) bool { return b.by == a.by })
		}
		for _, line := range a.wrote {
			if w.dropped[line]&^before == 0 && !w.mistaken(line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// mistaken reports whether a merge may drop a line. If two machines make the same move, and one of them
// at once writes a new note under the old name, that is a copy and a rewrite for all that the files
// show. A merge then carries the rewrite across the other's move.
func (w *witness) mistaken(line string) bool {
	for t, texts := range w.trips {
		if w.merging && len(texts) > 1 && w.rewritten(t.from) && slices.ContainsFunc(texts, func(t text) bool { return t.has(line) }) {
			return true
		}
	}
	return false
}

// rewritten reports whether a note was written after a move.
func (w *witness) rewritten(path string) bool {
	moves := w.moves(path)
	return w.where(func(a act) bool { return a.note == path && a.text != absent && a.past&moves != 0 }) != 0
}

// standing returns the acts on a note that nobody is known to have replaced.
func (w *witness) standing(path string) acts {
	s := w.on(path)
	for _, a := range w.acts {
		s &^= a.past
	}
	// An undoing counts as no change, and so is shown only once what it undid turns out to be published.
	return s | w.where(func(a act) bool { return a.note == path && a.undid })
}

// rivals returns the acts on a note that were made in ignorance of one another.
func (w *witness) rivals(path string) (s acts) {
	all := w.on(path) &^ origin
	for i := range all.all() {
		if earlier := all & (1<<i - 1) &^ w.acts[i].past; earlier != 0 {
			s |= earlier | 1<<i
		}
	}
	return s
}

// doubt allows for acts that may have been lost before they were safe. They count as replacing nothing,
// and their lines are owed only if the given files still have them.
func (w *witness) doubt(unsafe acts, files ...text) {
	for i := range unsafe.all() {
		a := &w.acts[i]
		a.past = 0
		a.wrote = slices.DeleteFunc(slices.Clone(a.wrote), func(line string) bool {
			return !slices.ContainsFunc(files, func(t text) bool { return t.has(line) })
		})
	}
}
