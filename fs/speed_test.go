//go:build linux

package fs

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const benchNotes = 500

func benchNote(dir string, i int) string { return fmt.Sprintf("%s/%d/note%d.md", dir, i%10, i) }

var benchBody = []byte(strings.Repeat("a line of a note\n", 120))

// workloads each do one step on the notes in a directory.
var workloads = map[string]func(dir string, step int) error{
	"read": func(dir string, step int) error {
		fd, err := unix.Open(benchNote(dir, step%benchNotes), unix.O_RDONLY, 0)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		var buf [4096]byte
		for n := 1; n > 0; {
			n, err = unix.Read(fd, buf[:])
		}
		return err
	},
	"stat": func(dir string, step int) error {
		_, err := os.Stat(benchNote(dir, step%benchNotes))
		return err
	},
	"list": func(dir string, step int) error {
		_, err := os.ReadDir(fmt.Sprint(dir, "/", step%10))
		return err
	},
	"save": func(dir string, step int) error {
		f, err := os.Create(benchNote(dir, step%benchNotes))
		if err != nil {
			return err
		}
		defer f.Close()
		if _, err := fmt.Fprintf(f, "%s%d\n", benchBody, time.Now().UnixNano()); err != nil {
			return err
		}
		return f.Sync()
	},
}

// runWorkload prints the mean and median nanoseconds of some steps, once the caches are warm.
func runWorkload(args []string) error {
	step, dir := workloads[args[0]], args[1]
	steps, err := strconv.Atoi(args[2])
	if err != nil {
		return err
	}
	var times []time.Duration
	var total time.Duration
	for i := range benchNotes + steps {
		start := time.Now()
		if err := step(dir, i); err != nil {
			return err
		}
		if took := time.Since(start); i >= benchNotes {
			times, total = append(times, took), total+took
		}
	}
	slices.Sort(times)
	fmt.Printf("%d %d", total/time.Duration(steps), times[steps/2])
	return nil
}

func peer(b *testing.B, script string) string {
	x := unmounted(b)
	mount := exec.Command("sh", "-ec", script, b.TempDir(), x.dir)
	need(b, mount.Run())
	b.Cleanup(func() { must(b, unmount(x.dir, true)) })
	return x.dir
}

// BenchmarkMount times a second process at work on the mount, on the disk and on two other FUSE mounts.
func BenchmarkMount(b *testing.B) {
	for _, place := range []struct {
		name string
		make func(*testing.B) string
	}{
		{"disk", func(b *testing.B) string { return b.TempDir() }},
		{"ohmem", func(b *testing.B) string { return mounted(b).dir }},
		{"bindfs", func(b *testing.B) string { return peer(b, `bindfs --no-allow-other "$0" "$1"`) }},
		{"gocryptfs", func(b *testing.B) string {
			return peer(b, `echo key | gocryptfs -q -init -scryptn 10 "$0"; echo key | gocryptfs -q -nosyslog "$0" "$1"`)
		}},
	} {
		b.Run(place.name, func(b *testing.B) {
			dir := place.make(b)
			must(b, exec.Command("sh", "-c", `cd "$0" && mkdir 0 1 2 3 4 5 6 7 8 9`, dir).Run())
			measure(b, "save", dir, 1)
			for _, work := range []string{"read", "stat", "list", "save"} {
				b.Run(work, func(b *testing.B) {
					mean, median := measure(b, work, dir, b.N)
					b.ReportMetric(mean, "ns/op")
					b.ReportMetric(median, "median-ns/op")
				})
			}
		})
	}
}

func measure(b *testing.B, work, dir string, steps int) (mean, median float64) {
	argv := role("work", work, dir, strconv.Itoa(steps))
	out, err := exec.Command(argv[0], argv[1:]...).Output()
	must(b, err)
	_, err = fmt.Sscan(string(out), &mean, &median)
	must(b, err)
	return mean, median
}
