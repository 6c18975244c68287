package cache

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

const childDir = "OHMEM_TEST_CACHE"

// child returns a command that runs the calling test again, with childDir set.
func child(t *testing.T, dir string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
	cmd.Env = append(os.Environ(), childDir+"="+dir)
	return cmd
}

func nthCommit(n int) []Write {
	number := strconv.Itoa(n)
	return []Write{{Notes, number, []byte(number)}, {Bodies, "last", large(number)}, {Meta, "count", []byte(number)}}
}

func commits(c *Cache) int {
	value, _ := c.Get(Meta, "count")
	n, _ := strconv.Atoi(string(value))
	return n
}

// writeForEver acknowledges each commit on stdout, and spends most of its time opening and closing.
func writeForEver(t *testing.T, dir string) {
	for {
		c := opened(t, dir)
		for range 3 {
			n := commits(c) + 1
			must(t, c.Commit(nthCommit(n)...))
			fmt.Println(n)
			if n%10 == 0 {
				must(t, c.Scrub())
			}
		}
		must(t, c.Close())
	}
}

// killWriter starts a writer, kills it some time after its first commit, and returns its last.
func killWriter(t *testing.T, dir string, after time.Duration) (acknowledged int) {
	cmd := child(t, dir)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if acknowledged == 0 {
			time.AfterFunc(after, func() { _ = cmd.Process.Kill() })
		}
		if acknowledged, err = strconv.Atoi(lines.Text()); err != nil {
			t.Errorf("the writer said: %s", lines.Text())
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.Exited() {
		t.Fatalf("the writer ended by itself: %v", err)
	}
	return acknowledged
}

func TestKillLosesNoCommitAndSplitsNone(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		writeForEver(t, dir)
	}
	t.Parallel()
	dir, random := newDir(t), rand.New(rand.NewPCG(1, 1))
	for range 15 {
		acknowledged := killWriter(t, dir, time.Duration(random.Int64N(int64(100*time.Millisecond))))
		c := opened(t, dir)
		n := commits(c)
		if n != acknowledged && n != acknowledged+1 || exists(dir+".damaged") {
			t.Fatalf("%d commits were acknowledged and %d are there", acknowledged, n)
		}
		wantStored(t, c, append(nthCommit(n), Write{Notes, strconv.Itoa(n + 1), nil})...)
		for earlier := 1; earlier < n; earlier++ {
			wantStored(t, c, nthCommit(earlier)[0])
		}
		must(t, c.Close())
	}
}
