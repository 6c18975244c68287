package daemon

import (
	gosync "sync"
)

// A gate counts the requests that are using the vault, so that it closes only after the last.
type gate struct {
	mu     gosync.Mutex
	shut   bool
	inside gosync.WaitGroup
}

// enter reports whether a request may start. If so, it must call leave.
func (g *gate) enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.shut {
		g.inside.Add(1)
	}
	return !g.shut
}

func (g *gate) leave() { g.inside.Done() }

// close turns new requests away and waits for the others.
func (g *gate) close() {
	g.mu.Lock()
	g.shut = true
	g.mu.Unlock()
	g.inside.Wait()
}
