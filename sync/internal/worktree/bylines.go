package worktree

import (
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/seen"
	"ohmem/sync/internal/settle"
)

// keptWriters is far more than have a save waiting to be captured at any one time.
const keptWriters = 1024

// A Describer returns the byline of a change that a process made at a time, under an agent. Either
// process is zero if it is not known.
type Describer func(writer, agent settle.Process, at time.Time) note.Byline

// Bylines say whose work a change is. A writer is described as it acts, since by the time that its save is
// captured it may have ended, and its agent may be in another session or on another branch.
type Bylines struct {
	readers  *seen.Readers
	describe Describer
	now      func() time.Time
	writers  *simplelru.LRU[settle.Process, note.Byline]
}

// NewBylines returns Bylines that are all empty if describe is nil.
func NewBylines(readers *seen.Readers, describe Describer, now func() time.Time) *Bylines {
	if describe == nil {
		describe = func(_, _ settle.Process, _ time.Time) note.Byline { return note.Byline{} }
	}
	writers, _ := simplelru.NewLRU[settle.Process, note.Byline](keptWriters, nil) // it fails only for a size below 1
	return &Bylines{readers, describe, now, writers}
}

// Of returns the byline of what a process does now.
func (b *Bylines) Of(p settle.Process) note.Byline {
	return b.describe(p, b.readers.AgentOf(p), b.now())
}

// Unknown returns the byline of what an unknown process did at a time.
func (b *Bylines) Unknown(at time.Time) note.Byline {
	return b.describe(settle.Process{}, settle.Process{}, at)
}

// witness describes the process behind an operation that may change a note.
func (b *Bylines) witness(op settle.Op) {
	reads := op.Kind == settle.Read || op.Kind == settle.Disturb
	if op.By.PID != 0 && !reads && (op.Kind == settle.Rename || note.IsMarkdown(op.Path)) {
		b.writers.Add(op.By, b.Of(op.By))
	}
}

// ofWriter is Of as of the process's last operation. It is empty for an unknown process.
func (b *Bylines) ofWriter(p settle.Process) note.Byline {
	byline, witnessed := b.writers.Get(p)
	if !witnessed && p.PID != 0 {
		return b.Of(p)
	}
	return byline
}

// ofSave returns the byline of the last of a save's writers that is known.
func (b *Bylines) ofSave(writers []settle.Process) note.Byline {
	writers = slices.DeleteFunc(writers, func(p settle.Process) bool { return p.PID == 0 })
	if len(writers) == 0 {
		return note.Byline{}
	}
	byline := b.ofWriter(writers[len(writers)-1])
	for _, p := range writers {
		byline = byline.With(b.ofWriter(p))
	}
	return byline
}

// apart reports whether two writers are in different sessions, or only one of them is in any.
func (b *Bylines) apart(p, q settle.Process) bool {
	return b.ofWriter(p).Session != b.ofWriter(q).Session
}
