package engine

import "time"

const (
	inUseFor = time.Minute // after the last use of the notes
	restPoll = 15 * time.Second
)

// A tempo is how eagerly a kind of store may be asked.
type tempo struct {
	poll    time.Duration // while the notes are in use
	quiet   time.Duration // after a save, before it is pushed
	longest time.Duration // that a stream of saves can put off a push
	spacing time.Duration // between pushes
}

var (
	brisk = tempo{poll: time.Second, quiet: 150 * time.Millisecond, longest: 1500 * time.Millisecond}
	slow  = tempo{poll: 10 * time.Second, quiet: 2 * time.Second, longest: 10 * time.Second, spacing: 10 * time.Second}
)

func tempoOf(terms Terms) tempo {
	if terms.SlowHost {
		return slow
	}
	return brisk
}

// A pace decides when the next round is due. It is pure.
type pace struct {
	tempo
	lastRound, lastPush time.Time
	refused             bool // the settings allow no round
	failures            int
	firstSave, lastSave time.Time // of those waiting for a push, or zero
	swapped             bool      // the store's watch has signalled since the last round began
}

// due returns when to start a round. While saves wait, there is no poll to split their burst.
func (p pace) due(lastUse time.Time) time.Time {
	switch {
	case p.failures > 0:
		return p.lastRound.Add(min(p.poll<<min(p.failures-1, 4), restPoll))
	case !p.firstSave.IsZero():
		debounce := min(p.lastSave.Sub(p.firstSave)+p.quiet, p.longest)
		return p.firstSave.Add(max(debounce, p.lastPush.Add(p.spacing).Sub(p.firstSave)))
	case p.swapped:
		return p.lastRound
	}
	unused := p.lastRound.Sub(lastUse) - inUseFor
	return p.lastRound.Add(min(max(p.poll, unused/4), restPoll))
}

func (p *pace) saved(now time.Time) {
	if p.lastSave = now; p.firstSave.IsZero() {
		p.firstSave = now
	}
}

func (p *pace) ran(began time.Time, pushed, failed bool) {
	if pushed {
		p.lastPush = began
	}
	p.lastRound, p.firstSave, p.lastSave, p.swapped = began, time.Time{}, time.Time{}, false
	if p.failures++; !failed {
		p.failures = 0
	}
}

// The pauses of a halt grow steeply, because ssh servers commonly ban five refused sign-ins in ten minutes.
const (
	firstHaltPause   = 5 * time.Second
	haltPauseGrowth  = 6
	longestHaltPause = 10 * time.Minute
)

// A halt spaces out the rounds that find out whether a refusal still stands. They are safe, for every
// round checks the pin and the log afresh before it writes.
type halt struct {
	pause time.Duration
	ends  time.Time // zero between pauses
}

// wait returns what is left of the present pause. After it has returned 0, the next call begins a longer one.
func (h *halt) wait(now time.Time) time.Duration {
	if h.ends.IsZero() {
		h.pause = min(max(firstHaltPause, haltPauseGrowth*h.pause), longestHaltPause)
		h.ends = now.Add(h.pause)
	}
	left := max(0, h.ends.Sub(now))
	if left == 0 {
		h.ends = time.Time{}
	}
	return left
}
