package git

import (
	"context"
	"io"
	"os"
	"regexp"
	"time"
)

const (
	usualPatience = 20 * time.Second

	// Git counts bytes as sent once ssh or the kernel has taken them, and is silent while they drain.
	mostBuffered = 2 << 20
	slowestLine  = 4 << 10 // bytes a second
)

// drainTime is how long a push of size bytes may seem to stand still on a line that is only slow.
func drainTime(size int64) time.Duration {
	return time.Duration(min(size, mostBuffered)/slowestLine) * time.Second
}

// A watchdog is a writer that goes off when nothing has been written to it for a while.
type watchdog struct {
	timer    *time.Timer
	patience time.Duration
}

func (w watchdog) Write(p []byte) (int, error) {
	w.timer.Reset(w.patience)
	return len(p), nil
}

// runWatched runs a command until it has shown no progress for patience, and then returns stalled.
// Progress is whatever git prints, and the bytes of a pack as they arrive, of which it prints nothing
// if they are few objects. A host's keep-alives are neither.
func (r runner) runWatched(ctx context.Context, patience time.Duration, stalled error, args ...string) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	dog := watchdog{time.AfterFunc(patience, func() { cancel(stalled) }), patience}
	defer dog.timer.Stop()
	arrivals, trace, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer arrivals.Close()
	defer trace.Close()
	go func() { _, _ = io.Copy(dog, arrivals) }()

	cmd := r.withEnv("GIT_TRACE_PACKFILE=3").command(ctx, args...)
	cmd.ExtraFiles = []*os.File{trace}
	return finish(ctx, cmd, args[0], dog)
}

var meters = regexp.MustCompile(`(?m)(^|\r)(remote: )?(\w+ (objects|deltas): +\d|Checking connectivity|Delta compression|Total \d)[^\r\n]*`)

// withoutMeters leaves what is worth showing of a command that ran with --progress.
func withoutMeters(said string) string { return meters.ReplaceAllString(said, "") }
