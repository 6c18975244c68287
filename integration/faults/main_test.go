//go:build linux

package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

type notes = rig.Notes

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // they mostly wait; the command line still overrides it
	rig.Main(m)
}

// seeded returns one of the streams of $OHMEM_SEED.
func seeded(t *testing.T, stream int) *rand.Rand {
	t.Helper()
	return rand.New(rand.NewPCG(uint64(rig.Setting(t, "OHMEM_SEED", 1)), uint64(stream)))
}

func atRest(s rig.Status) bool {
	return s.State == "idle" && s.Cause == "" && s.Pending == 0 && len(s.Held) == 0
}

func wantMentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func wantNoDeletion(t *testing.T, m *rig.Machine, except ...string) {
	t.Helper()
	for _, rev := range m.Log() {
		if rev.Deleted && !slices.Contains(except, rev.Path) {
			t.Errorf("%s knows of a deletion of %s", m.Name, rev.Path)
		}
	}
}

// needRoot skips the test for any other user, or fails it if CI is true.
func needRoot(t *testing.T, why string) {
	t.Helper()
	if os.Geteuid() != 0 {
		rig.SkipOn(t, fmt.Errorf("the test needs root %s", why))
	}
}

// memory returns in bytes a field of a process's status, such as VmHWM.
func memory(t *testing.T, pid int, field string) int {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	rig.Check(t, err)
	_, value, _ := strings.Cut(string(status), field+":")
	var kiB int
	_, err = fmt.Sscan(value, &kiB)
	rig.Check(t, err)
	return kiB << 10
}
