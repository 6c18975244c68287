package main

import (
	"time"

	"github.com/schollz/progressbar/v3"

	"ohmem/sync"
)

// longSync is how long a sync runs before it gets a bar.
const longSync = 300 * time.Millisecond

// A progress draws one bar for each stage of a long sync, on a terminal.
type progress struct {
	out   output
	start time.Time
	stage sync.Progress
	bar   *progressbar.ProgressBar
}

func newProgress(out output) *progress { return &progress{out: out, start: time.Now()} }

func (p *progress) show(now sync.Progress) {
	if !p.out.terminal || now.Total <= 0 || time.Since(p.start) < longSync {
		return
	}
	if p.bar == nil || now.Stage != p.stage.Stage || now.Total != p.stage.Total {
		p.clear()
		p.stage = now
		p.bar = progressbar.NewOptions(now.Total,
			progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription(escapeLine(string(now.Stage))),
			progressbar.OptionSetWidth(30),
			progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(false),
		)
	}
	_ = p.bar.Set(now.Done) // a bar that cannot be drawn is no reason to stop
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
