package sim

import (
	"fmt"
	"testing"
)

// chances is more than the writes and reads of a sync that checks out two files in steps.
const chances = 20

// Seeds seldom strike between two steps of one check-out, so here each fault comes at every chance.
func TestDiskWithPlainRenamesLosesNothingAtAnyStep(t *testing.T) {
	t.Parallel()
	const shared = "A edit a.md\nA sync\nB sync\n"
	changes := []string{
		"A edit a.md", "B mount\n" + shared + "A edit a.md", shared + "A edit a.md 2", shared + "A mv a.md b.md",
		shared + "A edit a.md\nB edit a.md\nA sync\nB sync\nA edit a.md",
	}
	for _, lacks := range []manner{withoutFlags, withoutLinks} {
		for _, change := range changes {
			for _, fault := range []string{"kill", "cut names", "full", "race a.md", "race a.md rename"} {
				for _, sequel := range []string{"", "B append a.md", "B lose-cache"} {
					for n := range chances {
						s := parse(fmt.Sprintf("B disk %s\n%s\nA sync\nB %s %d\nB sync\n%s", lacks, change, fault, n+1, sequel))
						if newWorld().play(s) != nil {
							trace, broken := traced(s, true)
							t.Fatalf("%v\n%s", broken, trace)
						}
					}
				}
			}
		}
	}
}
