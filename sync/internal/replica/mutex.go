package replica

import (
	"sync"
	"sync/atomic"
	"time"
)

// A reader counts as finished after a pause of readerPause, and holds up bulk work for at most readerTurn.
const (
	readerPause = time.Millisecond
	readerTurn  = 50 * time.Millisecond
)

// A mutex lets bulk work give way to readers. A command or a save is a quick run of calls, and with a plain
// mutex each of them would wait for a batch of its own.
type mutex struct {
	sync.Mutex
	waiting atomic.Int32
	taken   atomic.Uint64
}

func (m *mutex) Lock() {
	m.waiting.Add(1)
	m.Mutex.Lock()
	m.taken.Add(1)
	m.waiting.Add(-1)
}

func (m *mutex) contended() bool { return m.waiting.Load() > 0 }

// giveWay returns when those who were waiting have finished, or had their turn.
func (m *mutex) giveWay() {
	for began, waited := time.Now(), true; waited && time.Since(began) < readerTurn; {
		before := m.taken.Load()
		time.Sleep(readerPause)
		waited = m.taken.Load() != before || m.contended()
	}
}
