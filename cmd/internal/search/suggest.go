package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// A note fits a prompt well if its score is as high as these ask, in units of a word that only one note has.
const (
	leastScore = 2.8
	perWord    = 0.3 // more for each of the prompt's words, by its weight, since a long one matches more by chance
	nearBest   = 0.7 // of the best note's score
)

// longestCatchUp is how many notes Suggest will take in first.
const longestCatchUp = 10_000

// ErrBehind means that the index lacks too many notes to take in while a prompt waits.
var ErrBehind = errors.New("the search index is not ready")

// Suggest returns those of the best few notes for a prompt that fit it well, which is usually none.
// A prompt is not written as a query, so its quotes mean nothing, and only whole words count.
func (x *Index) Suggest(ctx context.Context, source Source, prompt string, few int) ([]Hit, error) {
	var q query
	if q.loose = q.addWords(prompt, commonInPrompts, true); q.loose == 0 {
		return nil, nil
	}
	if x.behind(source) > longestCatchUp {
		return nil, ErrBehind
	}
	if err := x.Update(ctx, source); err != nil {
		return nil, err
	}
	ranked := x.rank(q, "")
	hits, err := ranked.hits(ctx, source, few)
	if len(hits) == 0 {
		return nil, err
	}
	enough := max(ranked.convincingScore(), nearBest*hits[0].Score)
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return h.Score < enough })
	return withoutTooLarge(source, hits, func(h Hit) string { return h.Path }), err
}

func (r *ranking) convincingScore() float64 {
	score := leastScore * r.rarest
	for _, t := range r.terms {
		score += perWord * cmp.Or(t.noteWeight, r.rarest)
	}
	return score
}
