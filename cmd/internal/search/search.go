package search

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
)

// rescored is how many of the best notes get their best line's score added, for which they must be read.
// It does not depend on the limit, so a longer list starts as a shorter one does.
const rescored = 20

// ownVault is what a hit calls the vault of the project in which it was looked for.
const ownVault = "project"

// A Request says what to look for.
type Request struct {
	Query  string `json:"query"`
	Folder string `json:"-"`     // if not empty, only the notes below it
	Limit  int    `json:"limit"` // 0 is none
}

// A Hit is a note that was found, with the line that shows why.
type Hit struct {
	Path  string  `json:"path"`
	Vault string  `json:"vault"`
	Score float64 `json:"score"`
	Line  int     `json:"line"` // from 1; 0 if only the path matched
	Text  string  `json:"text"` // of that line, made safe to show
}

// Search returns the notes that have any word of a query, best first. Those with all of its quoted
// phrases come before the others, and the words of a phrase find nothing by themselves.
func (x *Index) Search(ctx context.Context, source Source, r Request) ([]Hit, error) {
	if err := x.Update(ctx, source); err != nil {
		return nil, err
	}
	ranked := x.rank(parse(r.Query), r.Folder)
	ranked.candidates = withoutTooLarge(source, ranked.candidates, func(c candidate) string { return c.path })
	return ranked.hits(ctx, source, r.Limit)
}

// withoutTooLarge leaves out the notes that have outgrown the vault, which still has their earlier text.
func withoutTooLarge[T any](source Source, found []T, path func(T) string) []T {
	tooLarge := source.TooLarge()
	return slices.DeleteFunc(found, func(f T) bool { return slices.Contains(tooLarge, path(f)) })
}

func (r *ranking) hits(ctx context.Context, source Source, limit int) ([]Hit, error) {
	limit = cmp.Or(max(limit, 0), len(r.candidates))
	fits := map[*entry]fit{}
	quoted, err := r.read(ctx, source, limit, func(c candidate) bool { return r.mayHavePhrases(c.terms) }, func(e *entry, text string) bool {
		fits[e] = r.worstFit(e.path + "\n" + text)
		return fits[e] == intact
	})
	if err != nil {
		return nil, err
	}
	anyText := func(*entry, string) bool { return true }
	pieced, err := r.read(ctx, source, limit, func(c candidate) bool { return fits[c.entry] == inPieces }, anyText)
	if err != nil {
		return nil, err
	}
	rest, err := r.read(ctx, source, limit, func(c candidate) bool { return c.terms&r.loose != 0 && fits[c.entry] == absent }, anyText)
	hits := above(quoted, above(pieced, rest))
	return hits[:min(limit, len(hits))], err
}

// above puts some hits before others, and raises their scores to match.
func above(upper, lower []Hit) []Hit {
	if len(lower) > 0 {
		for i := range upper {
			upper[i].Score += lower[0].Score
		}
	}
	return append(append([]Hit{}, upper...), lower...)
}

// read goes through the candidates that are worth reading, until it has enough whose path and text fit.
func (r *ranking) read(ctx context.Context, source Source, limit int, worth func(candidate) bool, fits func(*entry, string) bool) (hits []Hit, _ error) {
	lines := lineScorer{r, map[string]meaning{}}
	for c := range r.bestFirst(worth) {
		text, err := c.text(source)
		if err := errors.Join(ctx.Err(), err); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err != nil || !fits(c.entry, text) {
			continue
		}
		best, shown := lines.best(c.path, text)
		if len(hits) < rescored {
			c.score += best.score
		}
		hits = append(hits, Hit{c.path, ownVault, c.score, shown.number, lines.excerpt(shown)})
		if len(hits) == max(limit, rescored) {
			break
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits, nil
}
