package daemon

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

const (
	pingInterval = 500 * time.Millisecond
	// silenceLimit is how long a holder may give no sign of life. A hook waits a little longer.
	silenceLimit = 8 * time.Second
)

// ErrSilent marks the failure to reach a holder that is there and does not run. If it serves a mount,
// whatever touches the memory directory blocks too.
var ErrSilent = errors.New("does not answer")

// A pulse tells a process that is slow from one that does not run.
type pulse struct {
	ping      func(context.Context) bool // returns true once the process has answered, and may block
	suspended func() bool
}

// stops returns true when the pings go unanswered, and false when ctx ends. It counts ticks instead of
// reading a clock, so that the time for which this process was itself suspended is not held against the other.
func (p pulse) stops(ctx context.Context) bool {
	var answer chan bool // nil unless a ping is on its way
	for silent, tick := time.Duration(0), time.Tick(pingInterval); silent < silenceLimit; {
		select {
		case <-ctx.Done():
			return false
		case alive := <-answer:
			answer = nil
			if alive {
				silent = 0
			}
		case <-tick:
			if silent > 0 && p.suspended() {
				return true
			}
			silent += pingInterval
			if answer == nil {
				answer = make(chan bool, 1)
				go func(answer chan<- bool) { answer <- p.ping(ctx) }(answer)
			}
		}
	}
	return true
}

// ping asks what Go's HTTP server answers by itself. So it waits for no lock, and every version of ohmem knows it.
func ping(conn net.Conn) error {
	if _, err := io.WriteString(conn, "OPTIONS * HTTP/1.1\r\nHost: ohmem\r\n\r\n"); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// A peer is the holder at the other end of a socket.
type peer struct {
	state string
	pid   int // 0 if it is not known
}

// watch returns a context that also ends, with an ErrSilent as its cause, if the holder stops running.
func (p peer) watch(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		if (pulse{p.answers, p.suspended}).stops(ctx) {
			cancel(p.silence(silenceLimit))
		}
	}()
	return ctx, func() { cancel(nil) }
}

// awaitRoom connects to a socket whose queue is full, as that of a suspended holder is in the end.
func (p peer) awaitRoom(ctx context.Context) (net.Conn, error) {
	watched, stop := p.watch(ctx)
	defer stop()
	for {
		select {
		case <-watched.Done():
			return nil, cmp.Or(ctx.Err(), context.Cause(watched))
		case <-time.After(retryPause):
		}
		if conn, err := connect(ctx, p.state); !errors.Is(err, errFull) {
			return conn, err
		}
	}
}

func (p peer) answers(ctx context.Context) bool {
	conn, err := connect(ctx, p.state)
	if err != nil {
		// A holder gives up its socket before it closes the cache, and answers `unmount` after that.
		return errors.Is(err, errNobody) && !p.suspended()
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	return ping(conn) == nil
}

// suspended reports whether a signal has stopped the process. Only Linux says.
func (p peer) suspended() bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.pid))
	return bytes.Contains(status, []byte("\nState:\tT"))
}

func (p peer) silence(waited time.Duration) error {
	const ending = "and the notes stay in their plain files"
	const why = "it may be suspended, frozen with its container, or held by a debugger"
	switch {
	case p.suspended():
		return hint.With(fmt.Errorf("ohmem's process %d has these notes open and %w: it is suspended, as by Ctrl-Z", p.pid, ErrSilent),
			"continue it with `fg` in its terminal or `kill -CONT %d`; `kill -KILL %[1]d` ends it, %s", p.pid, ending)
	case p.pid != 0:
		return hint.With(fmt.Errorf("ohmem's process %d has these notes open and %w within %v: %s", p.pid, ErrSilent, waited, why),
			"let it run again; `kill -KILL %d` ends it, %s", p.pid, ending)
	}
	return hint.With(fmt.Errorf("the ohmem process that has these notes open %w within %v: %s", ErrSilent, waited, why),
		"find it with `lsof %s`, outside any container; then `kill -CONT PID` continues it, or `kill -KILL PID` ends it, %s",
		shell.Quote(filepath.Join(p.state, lockName)), ending)
}

// CheckAnswering fails with an ErrSilent if the vault's holder does not run. Call it before touching
// the memory directory, which would block. It leaves any other trouble for the request to find.
func (c Client) CheckAnswering(ctx context.Context) error {
	if c.Project.Identified() != nil || c.Project.CheckHome() != nil {
		return nil //nolint:nilerr // this home has no holder to ask
	}
	v, err := c.Project.Existing()
	if err == nil {
		_, err = Identify.ask(ctx, v.State, None{})
	}
	if errors.Is(err, ErrSilent) {
		return err
	}
	return nil
}
