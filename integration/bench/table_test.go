//go:build linux

package bench

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
)

// A figure is a measurement, of which less is better unless its row says otherwise.
type figure struct {
	value float64
	unit  string
}

func elapsed(d time.Duration) figure { return figure{d.Seconds(), "s"} }
func requests(n int) figure          { return figure{float64(n), "requests"} }
func megabytes(n float64) figure     { return figure{n, "MB"} }
func percent(n float64) figure       { return figure{n, "%"} }

func (f figure) String() string {
	switch {
	case f.unit == "requests":
		return count(int(f.value))
	case f.unit == "characters":
		return count(int(f.value)) + " characters"
	case f.unit == "s" && f.value < 1e-3:
		return digits(f.value*1e6) + " µs"
	case f.unit == "s" && f.value < 1:
		return digits(f.value*1e3) + " ms"
	}
	return strings.TrimSpace(digits(f.value) + " " + f.unit)
}

// digits rounds to three significant digits.
func digits(x float64) string {
	if x == 0 {
		return "0"
	}
	scale := math.Pow10(2 - int(math.Floor(math.Log10(x))))
	return humanize.Ftoa(math.Round(x*scale) / scale)
}

func count(n int) string { return humanize.Comma(int64(n)) }

// A row is one line of the table. Its target is a ratio to the peer, a limit, or neither.
type row struct {
	work   string
	ours   figure
	peer   string
	theirs figure
	ratio  float64
	limit  figure
}

var table []row

func report(b *testing.B, rows ...row) {
	b.ReportMetric(0, "ns/op") // which would be the time of the set-up
	table = append(table, rows...)
}

func printTable(w io.Writer, rows []row) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprint(w, "\n| work | ohmem | peer | ratio | target | met |\n|---|--:|---|--:|--:|---|\n")
	for _, r := range rows {
		var peer, ratio string
		if r.peer != "" {
			peer = r.peer + ": " + r.theirs.String()
		}
		if r.theirs.value > 0 {
			ratio = digits(r.ours.value/r.theirs.value) + "x"
		}
		target, met := r.verdict()
		fmt.Fprintf(w, "| %s |\n", strings.Join([]string{r.work, r.ours.String(), peer, ratio, target, met}, " | "))
	}
	fmt.Fprintln(w)
}

func (r row) verdict() (target, met string) {
	bound := r.limit.value
	switch {
	case r.ratio > 0:
		target, bound = digits(r.ratio)+"x", r.ratio*r.theirs.value
	case r.limit.unit != "":
		target = r.limit.String()
	default:
		return "", ""
	}
	if r.ours.value > bound {
		return target, "**no**"
	}
	return target, "yes"
}

func TestTheTableSaysWhichTargetsAreMet(t *testing.T) {
	var got strings.Builder
	printTable(&got, []row{
		{work: "push", ours: elapsed(9876 * time.Millisecond), peer: "copy", theirs: elapsed(10 * time.Second), ratio: 0.8},
		{work: "read", ours: elapsed(25 * time.Microsecond), peer: "disk", theirs: elapsed(time.Millisecond), ratio: 1},
		{work: "poll", ours: requests(1), peer: "scan", theirs: requests(5000), limit: requests(1)},
		{work: "join", ours: requests(2), limit: requests(0)},
		{work: "size", ours: megabytes(1234.5)},
	})
	want := `
| push | 9.88 s | copy: 10 s | 0.988x | 0.8x | **no** |
| read | 25 µs | disk: 1 ms | 0.025x | 1x | yes |
| poll | 1 | scan: 5,000 | 0.0002x | 1 | yes |
| join | 2 |  |  | 0 | **no** |
| size | 1230 MB |  |  |  |  |
`
	if !strings.Contains(got.String(), want) {
		t.Errorf("got:%s\nwant:%s", &got, want)
	}
}
