package merge

import (
	"slices"
	"sort"
)

// A pair joins index i of an old sequence to index j of a new one.
type pair struct{ i, j int }

// A span is old[i:iEnd] beside new[j:jEnd].
type span struct{ i, iEnd, j, jEnd int }

// spansBetween returns what lies before, between and after rising pairs.
func spansBetween(pairs []pair, whole span) []span {
	var spans []span
	add := func(s span) {
		if s.i < s.iEnd || s.j < s.jEnd {
			spans = append(spans, s)
		}
	}
	for _, p := range pairs {
		add(span{whole.i, p.i, whole.j, p.j})
		whole.i, whole.j = p.i+1, p.j+1
	}
	add(whole)
	return spans
}

// A Difference says that from[From:FromEnd] gives way to to[To:ToEnd].
type Difference struct{ From, FromEnd, To, ToEnd int }

// Differences compares two lists of lines.
func Differences(from, to []string) (all []Difference) {
	work := budget(1 << 24)
	for _, s := range spansBetween(diff(from, to, &work), span{0, len(from), 0, len(to)}) {
		all = append(all, Difference{s.i, s.iEnd, s.j, s.jEnd})
	}
	return all
}

// A budget bounds work that could be quadratic. Once it is spent, lines go
// unmatched, and a search for look-alikes ends early.
type budget int

func (b *budget) spend(work int) bool {
	if work > int(*b) {
		return false
	}
	*b -= budget(work)
	return true
}

// diff returns the rising pairs of equal elements. It trusts elements that
// occur once on each side, and searches fully only between those.
func diff(from, to []string, work *budget) []pair {
	var pairs []pair
	for todo := []span{{0, len(from), 0, len(to)}}; len(todo) > 0; {
		s := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for ; s.i < s.iEnd && s.j < s.jEnd && from[s.i] == to[s.j]; s.i, s.j = s.i+1, s.j+1 {
			pairs = append(pairs, pair{s.i, s.j})
		}
		for ; s.i < s.iEnd && s.j < s.jEnd && from[s.iEnd-1] == to[s.jEnd-1]; s.iEnd, s.jEnd = s.iEnd-1, s.jEnd-1 {
			pairs = append(pairs, pair{s.iEnd - 1, s.jEnd - 1})
		}
		n, m := s.iEnd-s.i, s.jEnd-s.j
		if n == 0 || m == 0 || !work.spend(8*(n+m)) {
			continue
		}
		if anchors := longestRising(uniquePairs(from, to, s)); len(anchors) > 0 {
			pairs = append(pairs, anchors...)
			todo = append(todo, spansBetween(anchors, s)...)
		} else if work.spend(n * m) {
			pairs = append(pairs, longestCommon(from, to, s)...)
		}
	}
	slices.SortFunc(pairs, func(p, q pair) int { return p.i - q.i })
	return pairs
}

// uniquePairs joins the non-empty elements that occur once in each half of s.
func uniquePairs(from, to []string, s span) []pair {
	type sightings struct{ from, to, j int }
	seen := make(map[string]sightings, s.iEnd-s.i)
	for _, key := range from[s.i:s.iEnd] {
		seen[key] = sightings{from: seen[key].from + 1}
	}
	for j := s.j; j < s.jEnd; j++ {
		if t, ok := seen[to[j]]; ok {
			seen[to[j]] = sightings{t.from, t.to + 1, j}
		}
	}
	var pairs []pair
	for i := s.i; i < s.iEnd; i++ {
		if t := seen[from[i]]; t.from == 1 && t.to == 1 && from[i] != "" {
			pairs = append(pairs, pair{i, t.j})
		}
	}
	return pairs
}

// longestRising returns the most pairs whose j rises as their i already does.
func longestRising(pairs []pair) []pair {
	var tops []int
	below := make([]int, len(pairs))
	for k, p := range pairs {
		pile := sort.Search(len(tops), func(t int) bool { return pairs[tops[t]].j > p.j })
		if pile > 0 {
			below[k] = tops[pile-1]
		}
		if pile == len(tops) {
			tops = append(tops, k)
		}
		tops[pile] = k
	}
	rising := make([]pair, len(tops))
	for t := len(tops) - 1; t >= 0; t-- {
		rising[t] = pairs[tops[t]]
		if t > 0 {
			tops[t-1] = below[tops[t]]
		}
	}
	return rising
}

func longestCommon(from, to []string, s span) []pair {
	from, to = from[s.i:s.iEnd], to[s.j:s.jEnd]
	stride := len(to) + 1
	length := make([]int32, (len(from)+1)*stride)
	for i := len(from) - 1; i >= 0; i-- {
		for j := len(to) - 1; j >= 0; j-- {
			at := i*stride + j
			length[at] = max(length[at+1], length[at+stride])
			if from[i] == to[j] {
				length[at] = length[at+stride+1] + 1
			}
		}
	}
	var pairs []pair
	for i, j := 0, 0; i < len(from) && j < len(to); {
		switch at := i*stride + j; {
		case from[i] == to[j]:
			pairs = append(pairs, pair{s.i + i, s.j + j})
			i, j = i+1, j+1
		case length[at+stride] >= length[at+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}
