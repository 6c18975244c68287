//go:build linux

package integration

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

var seeds = flag.Uint64("seeds", 2, "how many random sessions of file operations to try")

// Folders and notes share names, so that one often takes the other's place.
var shuffledNames = []string{"a.md", "b.md", "c.md", "a.txt", "d", "e", ".hidden", "d/a.md", "d/b.md", "e/a.md", "d/e", "d/e/a.md", "a.md/b.md"}

// In an operation, %[1]s and %[2]s are names and %[3]d is a number never used before.
var shuffledOperations = []string{
	`mkdir -p "$(dirname %[1]s)"; echo text %[3]d >%[1]s`,
	`mkdir -p "$(dirname %[1]s)"; echo text %[3]d >%[1]s`,
	`echo line %[3]d >>%[1]s`,
	`sed -i '1i top %[3]d' %[1]s`,
	`truncate -cs 3 %[1]s`,
	`mv -T %[1]s %[2]s`,
	`mv -T %[1]s %[2]s`,
	`mv -T %[1]s spare%[3]d && mv -T %[2]s %[1]s; mv -T spare%[3]d %[2]s`,
	`cp -aT %[1]s %[2]s`,
	`ln -T %[1]s %[2]s`,
	`rm -r %[1]s`,
	`{ echo begun %[3]d; mv -T %[1]s %[2]s; echo ended; } >%[1]s`,
	`{ echo begun %[3]d; mv -T %[2]s moved%[3]d; echo ended; } >>%[1]s`,
}

func randomScript(random *rand.Rand, first, steps int) string {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	script := "cd \"$M\"; set +e\n"
	for i := range steps {
		script += fmt.Sprintf(pick(shuffledOperations), pick(shuffledNames), pick(shuffledNames), first+i) + "\n"
	}
	return script + "true"
}

func onlyNotes(files notes) notes {
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasSuffix(name, ".md") || strings.Contains("/"+name, "/.") })
	return files
}

func TestAnyRunOfFileOperationsLeavesTheSameNotesOnBoth(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("Seed", seed), func(t *testing.T) {
			t.Parallel()
			a, b := inSync(t, rig.Folder(t), nil)
			a.Mount()
			if seed%2 == 1 {
				b.Mount()
			}
			const rounds, steps = 6, 25
			random := rand.New(rand.NewPCG(seed, 0))
			for round := range rounds {
				script := randomScript(random, round*steps, steps)
				t.Log(script)
				a.Sh(script)
				want := onlyNotes(a.Files())
				a.Must("sync", "--confirm-deletes")
				b.Must("sync")
				b.Want(want)
				if got := onlyNotes(a.Files()); !maps.Equal(got, want) {
					t.Fatalf("sync changed a's notes from %q to %q", want, got)
				}
			}
		})
	}
}
