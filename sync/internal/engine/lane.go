package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"ohmem/sync/internal/note"
)

const (
	largeBody = 64 << 10    // bytes
	laneWidth = 4           // large bodies at once, which leaves small ones a fair share of the line
	headStart = time.Second // what a good line moves in this time goes in one swap with the rest
)

// A lane moves large bodies in the background of a round. Only the round's own goroutine may call it.
// The zero lane takes none.
type lane struct {
	slots     chan struct{}
	ctx       context.Context
	cancel    context.CancelFunc
	transfers map[note.ID]*transfer // until they are collected
	full      bool                  // further large bodies are left to the next round, so that this one ends
	err       error                 // of the first transfer that failed
}

// A transfer is one body on its way in or out.
type transfer struct {
	note.Revision
	stage   State  // Fetching or Pushing
	arrived func() // is called on the round's goroutine
	done    chan struct{}
	err     error
}

func newLane(ctx context.Context) lane {
	ctx, cancel := context.WithCancel(ctx)
	return lane{slots: make(chan struct{}, laneWidth), ctx: ctx, cancel: cancel, transfers: map[note.ID]*transfer{}}
}

// takes reports whether a revision's body belongs in the lane.
func (l *lane) takes(rev note.Revision) bool { return l.slots != nil && rev.Size > largeBody }

// start begins a transfer, unless the revision already has one, and returns it.
func (l *lane) start(rev note.Revision, stage State, move func(context.Context) error, arrived func()) *transfer {
	if t := l.transfers[rev.ID]; t != nil {
		return t
	}
	t := &transfer{Revision: rev, stage: stage, arrived: arrived, done: make(chan struct{})}
	l.transfers[rev.ID] = t
	go func() {
		defer close(t.done)
		l.slots <- struct{}{}
		defer func() { <-l.slots }()
		if t.err = l.ctx.Err(); t.err == nil {
			t.err = move(l.ctx)
		}
	}()
	return t
}

func (l *lane) all() []*transfer { return slices.Collect(maps.Values(l.transfers)) }

// collect waits until these transfers have all ended, or the time is up, and takes the results of those that have.
func (l *lane) collect(transfers []*transfer, timeUp <-chan time.Time) {
	for _, t := range transfers {
		select {
		case <-t.done:
			continue
		case <-timeUp:
		}
		break
	}
	for _, t := range transfers {
		select {
		case <-t.done:
			delete(l.transfers, t.ID)
			if l.err = cmp.Or(l.err, t.err); t.err == nil {
				t.arrived()
			}
		default:
		}
	}
}

// stop returns once no request is in flight.
func (l *lane) stop() {
	l.cancel()
	l.collect(l.all(), nil)
}
