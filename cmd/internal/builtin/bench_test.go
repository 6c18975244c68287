package builtin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"ohmem/cmd/internal/builtin/builtintest"
)

// BenchmarkIndex times the whole command on the real notes, beside grep finding the first heading
// of each. cpu-ms/op is the command's own, so when mounted it leaves out the daemon's.
func BenchmarkIndex(b *testing.B) {
	project, home := b.TempDir(), b.TempDir()
	builtintest.UnpackRealNotes(b, filepath.Join(project, ".oharness", "memory"))
	ohmem := filepath.Join(home, "ohmem")
	if out, err := exec.Command("go", "build", "-o", ohmem, "ohmem/cmd/ohmem").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	run := func(b *testing.B, argv ...string) (printed int, cpu time.Duration) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = project, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
		out, err := cmd.CombinedOutput()
		if err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		return len(out), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	measure := func(b *testing.B, argv ...string) {
		if printed, _ := run(b, argv...); printed < 5000 { // the first run also records every note
			b.Fatalf("it printed only %d bytes", printed)
		}
		var total time.Duration
		for b.Loop() {
			_, cpu := run(b, argv...)
			total += cpu
		}
		b.ReportMetric(total.Seconds()*1000/float64(b.N), "cpu-ms/op")
	}
	b.Run("grep", func(b *testing.B) { measure(b, "grep", "-r", "-m1", "^#", ".oharness/memory") })
	b.Run("unmounted", func(b *testing.B) { measure(b, ohmem, "index") })
	b.Run("mounted", func(b *testing.B) {
		run(b, ohmem, "mount")
		defer run(b, ohmem, "unmount")
		measure(b, ohmem, "index")
	})
}
