package daemon

import (
	"context"
	"net/http"
	"time"

	"ohmem/sync"
)

type progressKey struct{}

// WithProgress returns a context under which a sync, here or across the socket, reports to f.
func WithProgress(ctx context.Context, f func(sync.Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, f)
}

func progressOf(ctx context.Context) func(sync.Progress) {
	if f, ok := ctx.Value(progressKey{}).(func(sync.Progress)); ok {
		return f
	}
	return func(sync.Progress) {}
}

// streamProgress writes at most ten lines a second, and the last of each stage. A client that
// stops reading, having been suspended, loses its answer rather than stall the round.
func streamProgress(w http.ResponseWriter) func(sync.Progress) {
	var last time.Time
	control := http.NewResponseController(w)
	return func(p sync.Progress) {
		if p.Done < p.Total && time.Since(last) < 100*time.Millisecond {
			return
		}
		last = time.Now()
		_ = control.SetWriteDeadline(last.Add(writeTimeout))
		_ = WriteJSON(w, reply[None]{Progress: &p}, "")
		_ = control.Flush()
		_ = control.SetWriteDeadline(time.Time{})
	}
}
