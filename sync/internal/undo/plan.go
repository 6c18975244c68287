package undo

import (
	"cmp"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// A Step takes one note from its present state to another, unless there is an obstacle.
type Step struct {
	Present  history.Revision
	From, To State
	Obstacle error
}

// Plan returns a step for each note that would change or cannot be decided. A step that frees a name comes
// before one that takes it. holds gives the hash of the text at a path, which is zero if there is none.
func Plan(cases []*Case, read history.Reader, holds func(path string) note.Hash) []Step {
	var steps []Step
	for _, c := range cases {
		step := c.step(read)
		back := !step.From.Exists() && step.To.Exists() && holds(step.To.Path) == note.Sum(step.To.Text)
		if step.Obstacle != nil || !step.To.equal(step.From) && !back {
			steps = append(steps, step)
		}
	}
	return inOrder(steps, holds)
}

func (c *Case) step(read history.Reader) Step {
	step := Step{Present: c.Present, Obstacle: c.obstacle}
	if step.Obstacle != nil {
		return step
	}
	step.From, step.Obstacle = stateOf(c.Present, read)
	to := step.From
	for _, route := range c.routes {
		r, err := route.replay(read)
		if step.Obstacle = cmp.Or(step.Obstacle, err); step.Obstacle != nil {
			continue
		}
		if !to.equal(step.From) { // the changes of another route have been undone
			r.follow(to, true)
		}
		to, step.Obstacle = r.undone()
	}
	if step.Obstacle == nil {
		step.To = to
	}
	return step
}

// inOrder gives an obstacle to each step whose name nothing frees.
func inOrder(waiting []Step, holds func(path string) note.Hash) (ordered []Step) {
	taken := map[note.Name]bool{}
	free := func(path string) bool {
		isTaken, changed := taken[note.NameOf(path)]
		return !isTaken && (changed || holds(path).IsZero())
	}
	for before := -1; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(s Step) bool {
			from, to := note.NameOf(s.From.Path), note.NameOf(s.To.Path)
			if s.Obstacle == nil && from != to {
				if s.To.Exists() && !free(s.To.Path) {
					return false
				}
				taken[from], taken[to] = false, true
			}
			ordered = append(ordered, s)
			return true
		})
	}
	for _, s := range waiting {
		ordered = append(ordered, Step{Present: s.Present, Obstacle: history.Decline("another note has its old name, %s", s.To.Path)})
	}
	return ordered
}
