//go:build linux

package fs

import (
	gosync "sync"
	"time"
)

// retryTime bounds the wait for a second attempt, whose thread may have been killed.
const retryTime = 5 * time.Second

// A retry is a thread's second attempt at a request that was answered ESTALE.
type retry struct {
	thread thread
	open   *opening // nil unless the attempt is to open
	node   *node    // what its lookup found
	handle *handle  // opened in one step with that lookup
	expiry *time.Timer
}

// retries are the second attempts that are awaited or under way, at most one for each thread.
type retries struct {
	mu      gosync.Locker // the filesystem's, which callers hold
	release func(*handle)
	of      map[thread]*retry
}

// start ends a thread's attempt, if it has one, and awaits another, unless the thread is unknown.
func (rs *retries) start(t thread, open *opening) {
	rs.end(t)
	if t == unknownThread {
		return
	}
	r := &retry{thread: t, open: open}
	r.expiry = time.AfterFunc(retryTime, func() {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		if rs.of[t] == r {
			rs.end(t)
		}
	})
	rs.of[t] = r
}

func (rs *retries) end(t thread) {
	if r := rs.of[t]; r != nil {
		delete(rs.of, t)
		r.expiry.Stop()
		rs.releaseHandle(r)
	}
}

func (rs *retries) endAll() {
	for t := range rs.of {
		rs.end(t)
	}
}

func (rs *retries) releaseHandle(r *retry) {
	if r.handle != nil {
		rs.release(r.handle)
		r.handle = nil
	}
}
