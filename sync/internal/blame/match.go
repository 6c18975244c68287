package blame

import "ohmem/sync/internal/lines"

// match returns the place in old of each line of text, or -1. Between what both begin and end with, lines are
// paired by their text alone, so that one which was moved is found.
func match(text, old []lines.Line) []int {
	place := make([]int, len(text))
	start, end, oldEnd := 0, len(text), len(old)
	for ; start < min(end, oldEnd) && text[start].Text == old[start].Text; start++ {
		place[start] = start
	}
	for ; start < min(end, oldEnd) && text[end-1].Text == old[oldEnd-1].Text; end, oldEnd = end-1, oldEnd-1 {
		place[end-1] = oldEnd - 1
	}
	unpaired := make(map[string][]int, oldEnd-start)
	for i := start; i < oldEnd; i++ {
		unpaired[old[i].Text] = append(unpaired[old[i].Text], i)
	}
	for i := start; i < end; i++ {
		place[i] = -1
		if places := unpaired[text[i].Text]; len(places) > 0 {
			place[i], unpaired[text[i].Text] = places[0], places[1:]
		}
	}
	return place
}
