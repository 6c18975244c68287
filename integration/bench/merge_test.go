//go:build linux

package bench

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// BenchmarkMerge takes its figures from the merge's own benchmark, which can call it in process.
func BenchmarkMerge(b *testing.B) {
	rig.Need(b, "git")
	out, err := exec.Command("go", "test", "-run=^$", "-bench=^BenchmarkMerge$/^(typical|nothing_in_common)$",
		"-benchtime=200ms", fmt.Sprint("-count=", sized(3)), "ohmem/sync/internal/merge").CombinedOutput()
	if err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	times := map[string]sample{}
	for _, line := range regexp.MustCompile(`BenchmarkMerge/(\w+/\w+)\S*\s+\d+\s+(\d+)`).FindAllStringSubmatch(string(out), -1) {
		nanoseconds, err := strconv.Atoi(line[2])
		rig.Check(b, err)
		times[line[1]] = append(times[line[1]], elapsed(time.Duration(nanoseconds)))
	}
	merge := func(work, shape string, limit time.Duration) row {
		return row{
			work: work, ours: times[shape+"/ohmem"].median(),
			peer: "`git merge-file`, as a process", theirs: times[shape+"/git"].median(), limit: elapsed(limit),
		}
	}
	report(b,
		merge("merge of a typical note", "typical", 5*time.Millisecond),
		merge("merge of 1 MiB notes with nothing in common", "nothing_in_common", time.Second))
}
