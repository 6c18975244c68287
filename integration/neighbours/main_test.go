//go:build linux

package neighbours

import (
	"flag"
	"testing"

	"ohmem/integration/internal/rig"
)

type notes = rig.Notes

const (
	exitFailed      = 1
	exitConflicts   = 3
	exitOff         = 4
	exitSignIn      = 5
	exitDecision    = 6
	exitReadOnly    = 7
	exitUnreachable = 8
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // they mostly wait; the command line still overrides it
	rig.Main(m)
}

// inSync returns two machines that have both synced these notes.
func inSync(t *testing.T, store rig.Store, start notes) (a, b *rig.Machine) {
	t.Helper()
	a, b = rig.Pair(t, store)
	a.WriteAll(start)
	rig.Sync(a, b)
	return a, b
}
