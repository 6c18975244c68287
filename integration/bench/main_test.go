//go:build linux

package bench

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestMain(m *testing.M) {
	rig.Main(m)
	printTable(os.Stdout, table)
}

var shrink = sync.OnceValue(func() int {
	n, _ := strconv.Atoi(os.Getenv("OHMEM_BENCH_SHRINK"))
	return max(n, 1)
})

// sized returns a count of notes, runs or seconds as this run uses it.
func sized(n int) int { return max(n/shrink(), 1) }

// corpus returns n different notes, going through the real ones as often as it takes.
func corpus(b *testing.B, n int) rig.Notes {
	source, notes := rig.RealNotes(b), rig.Notes{}
	names := source.Names()
	for i := range n {
		name, round := names[i%len(names)], i/len(names)
		if round == 0 {
			notes[name] = source[name]
		} else {
			notes[fmt.Sprintf("copy-%d/%s", round, name)] = fmt.Sprintf("%s\nCopy %d.\n", source[name], round)
		}
	}
	return notes
}

// inSync returns two machines that are not mounted, and have both synced the notes.
func inSync(b *testing.B, store rig.Store, notes rig.Notes) (first, second *rig.Machine) {
	first, second = rig.Pair(b, store)
	fill(b, first.Path(""), notes)
	run(b, first.Command("ohmem", "sync"))
	run(b, second.Command("ohmem", "sync"))
	return first, second
}

// plain returns a machine with an empty directory, for a peer to work in.
func plain(b *testing.B) *rig.Machine { return rig.NewProject(b).Machine("peer") }
