package undo

import (
	"cmp"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// A route is the revisions that a note went through, from just before the first change to undo until now.
type route []stop

type stop struct {
	history.Revision
	change bool // it is to be undone
}

// Trace finds the revisions between a case's changes and after them.
func (s *Selection) Trace(c *Case) {
	for _, chain := range c.chains {
		r := route{{Revision: chain[0].Before}}
		for i, change := range chain {
			next := c.Present
			if i+1 < len(chain) {
				next = chain[i+1].Before
			}
			r = append(r, stop{change.After, true})
			for _, rev := range s.noteAt(next.Path).Since(change.After, next) {
				r = append(r, stop{Revision: rev})
			}
		}
		c.routes = append(c.routes, r)
	}
}

// replay reads every text even after a failure, so that all are fetched at once. It can do without one that
// is neither side of a change, nor the present.
func (r route) replay(read history.Reader) (p replay, failure error) {
	for i, stop := range r {
		s, err := stateOf(stop.Revision, read)
		switch {
		case err != nil && (i == 0 || i+1 == len(r) || stop.change || r[i+1].change):
			failure = cmp.Or(failure, err)
		case err != nil, failure != nil:
		case i == 0:
			p = startAt(s)
		case stop.change:
			p.change(s)
		default:
			p.follow(s, stop.Kind == note.Restore || stop.Resumes(r[i-1].Revision))
		}
	}
	return p, failure
}

func stateOf(rev history.Revision, read history.Reader) (State, error) {
	if !rev.HasBody() {
		return State{}, nil
	}
	text, err := read(rev)
	return State{rev.Path, text}, err
}
