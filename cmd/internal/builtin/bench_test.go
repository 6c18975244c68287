package builtin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

// BenchmarkIndex times the whole unmounted command on the real notes, beside
// grep finding the first heading of each.
func BenchmarkIndex(b *testing.B) {
	project, home := b.TempDir(), b.TempDir()
	builtintest.UnpackRealNotes(b, filepath.Join(project, ".oharness", "memory"))
	ohmem := filepath.Join(home, "ohmem")
	if out, err := exec.Command("go", "build", "-o", ohmem, "ohmem/cmd/ohmem").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, argv := range [][]string{{ohmem, "index"}, {"grep", "-r", "-m1", "^#", ".oharness/memory"}} {
		b.Run(filepath.Base(argv[0]), func(b *testing.B) {
			run := func() {
				cmd := exec.Command(argv[0], argv[1:]...)
				cmd.Dir, cmd.Env = project, append(os.Environ(), "HOME="+home, "OHARNESS_HOME="+filepath.Join(home, "state"))
				if out, err := cmd.CombinedOutput(); err != nil || len(out) < 1000 {
					b.Fatalf("%v: %s", err, out)
				}
			}
			run() // the first one records every note
			for b.Loop() {
				run()
			}
		})
	}
}
