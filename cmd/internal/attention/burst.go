package attention

import "ohmem/sync"

// mostLooks bounds the wait for a burst that does not end, or a store that does not answer.
const mostLooks = 20

// A Burst gathers the news of one look after another, so that what comes together is told together and
// what passes is not told at all.
type Burst struct {
	looks  int
	told   Told
	counts Counts
}

// Over takes in a look that found news, and reports whether it is time to tell: nothing has changed
// since the last look, and no round is on its way to bring more or to merge a conflict.
func (b *Burst) Over(r Review, state sync.State) bool {
	counts := Count(r.News, Counts{})
	same := b.looks > 0 && r.All.Equal(b.told) && counts == b.counts
	*b = Burst{b.looks + 1, r.All, counts}
	return same && !inRound(state) || b.looks >= mostLooks
}

// Begun reports whether news is waiting to be told.
func (b *Burst) Begun() bool { return b.looks > 0 }
