package blame

// match returns the place in old of each line of text, or -1. Between what both begin and end with, lines are
// paired by their text alone, so that one which was moved is found.
func match(text, old []string) []int {
	place := make([]int, len(text))
	start, end, oldEnd := 0, len(text), len(old)
	for ; start < min(end, oldEnd) && text[start] == old[start]; start++ {
		place[start] = start
	}
	for ; start < min(end, oldEnd) && text[end-1] == old[oldEnd-1]; end, oldEnd = end-1, oldEnd-1 {
		place[end-1] = oldEnd - 1
	}
	unpaired := make(map[string][]int, oldEnd-start)
	for i := start; i < oldEnd; i++ {
		unpaired[old[i]] = append(unpaired[old[i]], i)
	}
	for i := start; i < end; i++ {
		place[i] = -1
		if places := unpaired[text[i]]; len(places) > 0 {
			place[i], unpaired[text[i]] = places[0], places[1:]
		}
	}
	return place
}
