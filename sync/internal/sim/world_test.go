package sim

import (
	"encoding/binary"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

const maxMachines = 5

// A world is the machines, the store and the witness of one run.
type world struct {
	witness
	machines []*machine
	clock    time.Time
	counter  int // of ids, processes and handles
	steps    int

	bucket    bucket
	snapshot  bucket
	inFlight  []func(*bucket) error // requests that were given up on, and may yet land
	swaps     int
	rollbacks int
	fragile   bool // the script rolls the store back at some point

	occurred map[event]bool

	trace    *strings.Builder // nil unless someone will read it
	detailed bool
	failure  *failure
}

// An event is a situation that seeds must reach, or a check would pass for want of anything to judge.
type event string

const (
	wipeHeld      event = "a wipe is held"
	wipeConfirmed event = "a wipe is confirmed"
	wipeRestored  event = "a wipe is restored"
	wipeLeft      event = "a wipe is left held"
	slowSave      event = "a stale save outlasts the grace"
	editFollowed  event = "an edit follows a move"
	nameReused    event = "the old name of a note is used again at once"
	movedOver     event = "a note is moved over another"
	movedUnseen   event = "a note is moved with no mount"
	copyRemains   event = "a note is copied, and then moved or removed"
	severalNotes  event = "several notes are written"
)

// A failure is the first promise that a run broke.
type failure struct {
	promise promise
	detail  string
}

func (f *failure) Error() string { return fmt.Sprintf("%s: %s", f.promise, f.detail) }

func newWorld() *world {
	empty := bucket{objects: map[store.Key][]byte{}}
	return &world{witness: newWitness(), clock: time.Unix(1e9, 0), bucket: empty, snapshot: empty.clone(), occurred: map[event]bool{}}
}

// play runs a script, lets the machines come to rest, and returns the first promise broken.
func (w *world) play(s script) (broken *failure) {
	defer func() {
		if crash := recover(); crash != nil {
			w.fail(misbehaves, "%v\n%s", crash, debug.Stack())
		} else {
			for _, m := range w.machines {
				m.drop()
			}
		}
		broken = w.failure
	}()
	w.fragile = slices.ContainsFunc(s, func(s step) bool { return s.verb == "rollback" })
	for _, step := range s {
		w.take(step)
	}
	w.comeToRest()
	return
}

func (w *world) take(s step) {
	if w.failure != nil {
		return
	}
	w.clock = w.clock.Add(time.Millisecond)
	w.steps++
	m := w.machine(s.who)
	verbNamed(s.verb).do(m, s)
	m.afterStep()
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%-28s # %s\n", s, m.describe())
	}
}

// machine returns a machine by name. Each comes into being when it is first named.
func (w *world) machine(name rune) *machine {
	if i := slices.IndexFunc(w.machines, func(m *machine) bool { return m.name == name }); i >= 0 {
		return w.machines[i]
	}
	m := newMachine(w, name)
	w.machines = append(w.machines, m)
	return m
}

func (w *world) next() int {
	w.counter++
	return w.counter
}

func (w *world) newID() note.ID {
	sum := note.Sum(binary.AppendUvarint(nil, uint64(w.next())))
	return note.ID(sum[:len(note.ID{})])
}

func (w *world) fail(p promise, format string, args ...any) {
	if w.failure == nil {
		w.failure = &failure{p, fmt.Sprintf(format, args...)}
	}
}

func (w *world) detail(verb, object string) {
	if w.detailed {
		fmt.Fprintf(w.trace, "#   %s %s\n", verb, object)
	}
}
