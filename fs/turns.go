//go:build linux

package fs

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A save in place empties the file first. On a disk, a process that reads just then gets nothing and
// saves that back, and two that save at once mix their bytes. So processes take turns at opening.

// turnTime bounds both how long an open waits and how long an open file keeps others waiting.
const turnTime = 500 * time.Millisecond

// A turn is one process's use of a file.
type turn struct {
	opening
	began time.Time
}

func (o opening) rewrites() bool {
	return o.flags&unix.O_TRUNC != 0 || o.flags&(unix.O_CREAT|unix.O_APPEND) == unix.O_CREAT
}

func (t turn) excludes(o opening, limit time.Duration) bool {
	return t.by != o.by && (t.rewrites() || o.rewrites()) && time.Since(t.began) < limit
}

// awaitTurn lets go of the mutex until o may go ahead. First come is first served, or readers that
// overlap would hold up every save.
func (f *filesystem) awaitTurn(n *node, o opening) {
	taken := func(h *handle) bool { return h.turn.excludes(o, f.turnTime) }
	if len(n.waiting) == 0 && !slices.ContainsFunc(n.handles, taken) {
		return
	}
	mine := &turn{o, time.Now()}
	n.waiting = append(n.waiting, mine)
	defer time.AfterFunc(f.turnTime, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.turnEnded.Broadcast()
	}).Stop()
	for time.Since(mine.began) < f.turnTime && (n.waiting[0] != mine || slices.ContainsFunc(n.handles, taken)) {
		f.turnEnded.Wait()
	}
	n.waiting = without(n.waiting, mine)
	f.turnEnded.Broadcast()
}
