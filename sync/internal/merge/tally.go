package merge

// A tally counts a line or word in each version.
type tally [4]int

const (
	inBase = iota
	inA
	inB
	inMerged
)

// calledFor reports whether the merged count follows from the sides' changes.
// When both added or both removed some, those may or may not be the same ones.
func (t tally) calledFor() bool {
	a, b, got := t[inA]-t[inBase], t[inB]-t[inBase], t[inMerged]-t[inBase]
	switch {
	case a > 0 && b > 0:
		return max(a, b) <= got && got <= a+b
	case a < 0 && b < 0:
		return a+b <= got && got <= min(a, b)
	}
	return got == a+b
}

// notDoubled is false for something new that both sides added and the merge has from each.
func (t tally) notDoubled() bool { return t[inBase] > 0 || t[inMerged] <= max(t[inA], t[inB], 1) }

// tallies counts the parts of the base, the two sides and the merged text.
func tallies(parts func(string) []string, versions ...string) map[string]tally {
	counts := map[string]tally{}
	for version, text := range versions {
		for _, part := range parts(text) {
			t := counts[part]
			t[version]++
			counts[part] = t
		}
	}
	return counts
}

func every(counts map[string]tally, holds func(tally) bool) bool {
	for _, t := range counts {
		if !holds(t) {
			return false
		}
	}
	return true
}
