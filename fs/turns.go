//go:build linux

package fs

import (
	gosync "sync"
	"time"

	"golang.org/x/sys/unix"
)

// A save in place empties the file first. On a disk, a process that reads just then gets nothing and
// saves that back, and two that save at once mix their bytes. So processes take turns at opening.
// That only spares them conflicts: when a turn runs out, the vault keeps the saves apart.

// turnTime bounds how long one open file keeps others waiting.
const turnTime = 500 * time.Millisecond

// A turn is one process's use of a file.
type turn struct {
	opening
	began time.Time
}

func (o opening) rewrites() bool {
	return o.flags&unix.O_TRUNC != 0 || o.flags&(unix.O_CREAT|unix.O_APPEND) == unix.O_CREAT
}

// wait returns for how much longer the processes that have a node open keep another from opening it.
func (n *node) wait(o opening, limit time.Duration) (longest time.Duration) {
	for _, h := range n.handles {
		if t := h.turn; t.by != o.by && (t.rewrites() || o.rewrites()) && h.granted() {
			longest = max(longest, limit-time.Since(t.began))
		}
	}
	return longest
}

// turns makes opens wait. Its callers hold the filesystem's mutex.
type turns struct {
	limit time.Duration
	ended *gosync.Cond
}

func (ts *turns) mustWait(n *node, o opening) bool {
	return len(n.waiting) > 0 || n.wait(o, ts.limit) > 0
}

// await lets go of the mutex until o may go ahead. First come is first served, or readers that
// overlap would hold up every save.
func (ts *turns) await(n *node, o opening) {
	mine := &turn{opening: o}
	n.waiting = append(n.waiting, mine)
	for n.waiting[0] != mine {
		ts.ended.Wait()
	}
	for wait := n.wait(o, ts.limit); wait > 0; wait = n.wait(o, ts.limit) {
		timer := time.AfterFunc(wait, func() {
			ts.ended.L.Lock()
			defer ts.ended.L.Unlock()
			ts.ended.Broadcast()
		})
		ts.ended.Wait()
		timer.Stop()
	}
	n.waiting = without(n.waiting, mine)
	ts.ended.Broadcast()
}
