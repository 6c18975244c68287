//go:build linux

package fs

import (
	"os"
	"strings"
	"testing"
	"time"
)

func (x *fixture) setTurnTime(d time.Duration) {
	x.count(func(f *filesystem) int { f.turns.limit = d; return 0 })
}

// queue starts a script, and returns once it is waiting to open a.md. finish gives its output.
func (x *fixture) queue(script string) (finish func() string) {
	waiting := func() int {
		return x.count(func(f *filesystem) int { _, n := f.tree.descend("a.md"); return len(n.waiting) })
	}
	var out strings.Builder
	before, cmd := waiting(), x.shell(script)
	cmd.Stdout = &out
	must(x, cmd.Start())
	eventually(x, script+" is waiting", func() bool { return waiting() > before })
	return func() string {
		must(x, cmd.Wait())
		return out.String()
	}
}

func TestOtherProcessesWaitForASaveInPlaceInTheOrderTheyCame(t *testing.T) {
	x := mounted(t, "a.md", "old\n")
	x.setTurnTime(patience)
	saving := x.open("a.md", os.O_WRONLY|os.O_TRUNC)
	first, writer, second := x.queue("cat a.md"), x.queue("echo theirs > a.md"), x.queue("cat a.md")
	_, err := saving.WriteString("my longer text\n")
	must(t, err)
	saving.Close()
	equal(t, first()+writer()+second(), "my longer text\ntheirs\n")
}

func TestASaveInPlaceWaitsForAReader(t *testing.T) {
	x := mounted(t, "a.md", "old\n")
	x.setTurnTime(patience)
	reading := x.open("a.md", os.O_RDONLY)
	equal(t, x.run("cat a.md; echo more >> a.md"), "old\n")
	writer := x.queue("echo new > a.md")
	equal(t, readAll(t, reading), "old\nmore\n")
	reading.Close()
	equal(t, writer()+x.read("a.md"), "new\n")
}

func TestAFileThatStaysOpenHoldsNobodyUpForGood(t *testing.T) {
	x := mounted(t, "a.md", "old\n")
	x.open("a.md", os.O_WRONLY|os.O_TRUNC)
	equal(t, x.run("cat a.md; echo new > a.md; cat a.md"), "new\n")
}
