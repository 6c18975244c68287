//go:build linux

package released

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestTheExportedAPIIsCompatibleWithTheReleasedOne(t *testing.T) {
	t.Parallel()
	if changes := incompatibleChanges(t, rig.ReleasedSource(t), "../.."); changes != "" {
		t.Errorf("programs written against the released version would break:\n%s", changes)
	}
}

// apidiff exits 0 whatever it finds, so this shows that its findings reach the test above.
func TestAChangedSignatureIsIncompatibleAndANewNameIsNot(t *testing.T) {
	t.Parallel()
	module := func(declarations string) string {
		return rig.Notes{"go.mod": "module ohmem\n", "sync/sync.go": "package sync\n" + declarations}.Dir(t)
	}
	changes := incompatibleChanges(t, module("func Open(string) {}\n"), module("func Open(int) {}\nfunc Added() {}\n"))
	if !strings.Contains(changes, "Open") || strings.Contains(changes, "Added") {
		t.Errorf("want Open alone, got %q", changes)
	}
}

// incompatibleChanges compares the module in two folders, leaving out its internal packages.
func incompatibleChanges(t *testing.T, before, after string) string {
	t.Helper()
	rig.Need(t, "apidiff")
	exported := filepath.Join(t.TempDir(), "api")
	apidiff(t, before, "-m", "-w", exported, "ohmem")
	return apidiff(t, after, "-m", "-incompatible", exported, "ohmem")
}

// apidiff has the settings of scripts/build, so that it finds the packages compiled already.
func apidiff(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "apidiff", args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS="+os.Getenv("GOFLAGS")+" -trimpath -buildvcs=false")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s", cmd.Args, err, &stderr)
	}
	return string(out)
}
