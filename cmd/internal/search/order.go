package search

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// bestFirst yields the candidates that are worth it. Few of the thousands are ever wanted, so it sorts
// the best apart from the rest.
func (r *ranking) bestFirst(worth func(candidate) bool) iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		least := r.lowestOfTheBest(worth)
		for _, best := range []bool{true, false} {
			for _, c := range r.sorted(func(c candidate) bool { return (c.score >= least) == best && worth(c) }) {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func (r *ranking) lowestOfTheBest(worth func(candidate) bool) float64 {
	var best [rescored]float64 // from low to high
	for _, c := range r.candidates {
		if c.score > best[0] && worth(c) {
			best[0] = c.score
			slices.Sort(best[:])
		}
	}
	return best[0]
}

func (r *ranking) sorted(keep func(candidate) bool) (kept []candidate) {
	for _, c := range r.candidates {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	slices.SortFunc(kept, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.path, b.path))
	})
	return kept
}
