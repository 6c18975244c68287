package sim

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
)

// An act is one thing that a user did to one note.
type act struct {
	note     string
	identity identities // the note that it left under that name
	was      text       // what the user found there
	text     text       // what it left there
	shown    []text     // the siblings that it dismissed
	by       rune
	past     acts     // what it certainly replaced
	wrote    []string // the lines that it added
	moved    bool     // it is either half of a rename
	undid    bool     // it put back what was there before, while a push, a clone or an editor still had that change
	looks    int64    // how often ohmem had examined the folder
}

// A drop is a line that someone was shown in a note, and left out.
type drop struct {
	line string
	act  int
	from identities
}

// acts is a set of acts, by their place in the witness's list.
type acts uint64

// maxActs leaves room in a set for those that one more step, and coming to rest, can add.
const maxActs = 48

func (s acts) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
		}
	}
}

func (s acts) first() int { return bits.TrailingZeros64(uint64(s)) }

func (s acts) last() int { return bits.Len64(uint64(s)) - 1 }

func (s acts) count() int { return bits.OnesCount64(uint64(s)) }

// A witness remembers what users did, and what they had been shown. From that alone follow two bounds
// on where a run may end: the lines that must still be there, and the versions that must not.
type witness struct {
	acts     []act
	drops    []drop
	moves    []*move
	guessed  acts              // deletions and new notes that may be taken for the halves of a move
	authors  map[string]author // by line
	twoReads acts              // saves by a writer that was behind, just after a read of the newer text
	roaming  map[string]bool   // lines that may have left the file they were written to
	spilled  map[string]bool   // lines whose folder was destroyed, so that only the store may have them
	replaced map[text]bool     // what an append left in a file that had lost its name, which a power cut may give back
	unplaced map[view]bool     // the names and texts that a machine had when it lost its cache
	merging  bool              // some machine has had sync.merge set to auto
	cloned   bool              // some machine has been cloned
	amnesia  bool              // some machine has lost its cache
	renamed  bool              // a purge has named an upload, whose draft therefore gets a new id
	forgot   bool              // someone has run forget
	written  int
	named    int // identities
}

// origin is the acts that stand for each note's absence at the start.
var origin = acts(1)<<len(notes) - 1

func newWitness() witness {
	w := witness{authors: map[string]author{}, roaming: map[string]bool{}, spilled: map[string]bool{}, replaced: map[text]bool{}, unplaced: map[view]bool{}}
	for _, path := range notes {
		w.record(act{note: path, identity: w.newIdentity(), was: absent, text: absent})
	}
	return w
}

func (w *witness) exhausted() bool { return len(w.acts) >= maxActs }

func (w *witness) newLine() string {
	w.written++
	return fmt.Sprintf("- %c%c\n", 'a'+w.written/26, 'a'+w.written%26)
}

func (w *witness) record(a act) acts {
	w.acts = append(w.acts, a)
	return 1 << (len(w.acts) - 1)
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

func (w *witness) droppers() (s acts) {
	for _, d := range w.drops {
		s |= 1 << d.act
	}
	return s
}

func (w *witness) dropping(line string) (s acts) {
	for _, d := range w.drops {
		if d.line == line {
			s |= 1 << d.act
		}
	}
	return s
}

// owed yields each line that nobody has dropped from its note, unless that was before it was written
// again, with the act that wrote it. Dropping a line from a copy does not drop it from the original.
func (w *witness) owed() iter.Seq2[string, act] {
	return func(yield func(string, act) bool) {
		for _, a := range w.acts {
			for _, line := range a.wrote {
				if !slices.ContainsFunc(w.drops, func(d drop) bool { return d.line == line && w.cancels(d, a) }) && !yield(line, a) {
					return
				}
			}
		}
	}
}

func (w *witness) cancels(d drop, writing act) bool {
	dropping := w.acts[d.act]
	if dropping.note != writing.note && d.from&writing.identity == 0 && d.from&w.confusable(writing.identity) == 0 {
		return false
	}
	// Limit: "A line that one side removed stays removed", even if another machine has put it back.
	return writing.past&(1<<d.act) == 0 || w.merging && dropping.by != writing.by
}

// standing returns the acts that nobody is known to have replaced.
func (w *witness) standing() acts {
	var replaced acts
	for _, a := range w.acts {
		replaced |= a.past
	}
	// Limit: "An unpublished edit that is undone counts as no change". It is shown only once what it undid
	// turns out to be published.
	return ^replaced | w.where(func(a act) bool { return a.undid })
}

// rivals returns the acts that were made under one name in ignorance of one another.
func (w *witness) rivals() (s acts) {
	for i, a := range w.acts {
		if earlier := w.on(a.note) &^ origin & (1<<i - 1) &^ a.past; earlier != 0 {
			s |= earlier | 1<<i
		}
	}
	return s
}

// doubt allows for acts that may have been lost before they were safe. They replace nothing, and none
// of their lines is owed.
func (w *witness) doubt(unsafe acts) {
	for i := range unsafe.all() {
		w.acts[i].past, w.acts[i].wrote = 0, nil
	}
}
