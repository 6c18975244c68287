package search

import (
	"math"
	"strings"
)

const (
	// The usual values of BM25's k1 and b.
	saturation    = 1.2
	lengthPenalty = 0.75

	// What a word adds by being in a note's path, and in its title or description. One use in a text of
	// average length adds 1.
	pathWeight = 0.6
	headWeight = 0.6
	// lineWeight is what a rare word adds by being in the note's best line.
	lineWeight = 1.25
	// fragmentWeight is the share that a word counts for inside another.
	fragmentWeight = 0.25
)

// A candidate is a note that has some of a query's terms.
type candidate struct {
	*entry
	score float64
	terms termSet
}

// A ranking is what the index says of a query. It stays as it is when the index changes.
type ranking struct {
	query
	candidates []candidate
	lineLength float64 // the average, in words
	rarest     float64 // the weight of a word that one note has
}

func (x *Index) rank(q query, folder string) ranking {
	x.mu.Lock()
	defer x.mu.Unlock()
	all, uses := make([]candidate, len(x.notes)), make([]use, len(x.notes))
	for i := range q.terms {
		t := &q.terms[i]
		if whole := x.stems[t.stem]; whole != nil {
			x.credit(all, x.gather(uses, whole...), t, 1<<i, 1)
		}
		if t.fragment {
			x.credit(all, x.gather(uses, x.containing(*t)...), t, 1<<i, fragmentWeight)
		}
	}
	r := ranking{q, all[:0], float64(x.length.words) / float64(max(x.length.lines, 1)), rarity(1, len(x.numbers))}
	for n, c := range all {
		if c.entry = x.notes[n]; c.entry != nil && (q.mayHavePhrases(c.terms) || c.terms&q.loose != 0) && within(c.path, folder) {
			r.candidates = append(r.candidates, c)
		}
	}
	return r
}

func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (folder == "" || rest == "" || rest[0] == '/')
}

// gather fills uses with how each present note uses some words.
func (c *contents) gather(uses []use, words ...*postings) []use {
	clear(uses)
	for _, p := range words {
		for n, u := range p.all() {
			if c.notes[n] != nil {
				uses[n] = uses[n].with(u)
			}
		}
	}
	return uses
}

// credit adds a term's score to the notes that use it and have none for it yet. The first uses that it
// is given say how rare the term is.
func (c *contents) credit(all []candidate, uses []use, t *term, bit termSet, share float64) {
	notes, times := 0, 0
	for n, u := range uses {
		if u != 0 || all[n].terms&bit != 0 {
			notes, times = notes+1, times+u.count()
		}
	}
	weight := rarity(notes, len(c.numbers))
	if t.noteWeight == 0 && notes > 0 {
		t.noteWeight, t.lineWeight = weight, c.lineRarity(times)
	}
	average := float64(c.length.words) / float64(len(c.numbers))
	for n, u := range uses {
		if to := &all[n]; u != 0 && to.terms&bit == 0 {
			to.score += share * weight * (frequency(u.count(), c.notes[n].size.words, average) + u.prominence())
			to.terms |= bit
		}
	}
}

// lineRarity is the weight in a line of a word that is used so many times, on the scale of the notes' weights.
func (c *contents) lineRarity(times int) float64 {
	lines := max(c.length.lines, 1)
	return lineWeight * rarity(min(max(times, 1), lines), lines) / rarity(1, lines) * rarity(1, len(c.numbers))
}

func (u use) prominence() (weight float64) {
	if u&inPath != 0 {
		weight += pathWeight
	}
	if u&inHead != 0 {
		weight += headWeight
	}
	return weight
}

// rarity is BM25's weight for a word that some of all the texts have.
func rarity(some, all int) float64 {
	return math.Log(1 + (float64(all-some)+0.5)/(float64(some)+0.5))
}

// frequency is BM25's value for so many uses of a word in a text of some length.
func frequency(count, length int, average float64) float64 {
	n := float64(count)
	return n * (saturation + 1) / (n + saturation*(1-lengthPenalty+lengthPenalty*float64(length)/max(average, 1)))
}
