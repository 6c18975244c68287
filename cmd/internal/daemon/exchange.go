package daemon

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"ohmem/cmd/internal/ops"
)

var (
	errNobody  = errors.New("no process has the vault open")
	errDropped = errors.New("the process that has the vault open keeps hanging up")
	errFull    = errors.New("the socket's queue is full")
	errLost    = &ops.Failure{
		Kind:    ops.KindFailed,
		Message: "the process that had the vault open ended before it answered",
		Next:    "it may have done the work: see `ohmem status` and `ohmem log` before you run this again",
	}
)

// exchange sends a request once to whoever holds the vault, on a connection of its own. After
// errNobody, errBusy and errDropped nothing was done; after errLost the request had started.
func exchange(r *http.Request, state string, started func()) (*http.Response, error) {
	conn, err := connect(r.Context(), state)
	if errors.Is(err, errFull) {
		conn, err = peer{state: state}.awaitRoom(r.Context())
	}
	if err != nil {
		return nil, err
	}
	ctx, stop := peer{state, peerPID(conn)}.watch(r.Context())
	l := openLine(ctx, conn, stop)
	// A request that was left with a suspended holder would be carried out when that continues.
	if err := ping(conn); err != nil {
		return nil, l.fail(errDropped)
	}
	return l.roundTrip(r, started)
}

// A line is the connection of one request, and then the body of its response. Closing it cancels the request.
type line struct {
	ctx  context.Context
	conn net.Conn
	sent bool
	body io.Reader
	stop context.CancelFunc // ends ctx
}

func openLine(ctx context.Context, conn net.Conn, stop context.CancelFunc) *line {
	context.AfterFunc(ctx, func() { conn.Close() })
	return &line{ctx: ctx, conn: conn, stop: stop}
}

func (l *line) roundTrip(r *http.Request, started func()) (*http.Response, error) {
	r = r.Clone(l.ctx)
	r.Header.Set("Expect", "100-continue")
	r.Close = true
	if r.GetBody != nil {
		r.Body, _ = r.GetBody() // from memory, so it cannot fail
	}
	l.sent = true
	go r.Write(l.conn) //nolint:errcheck // a holder that hung up early may still have said why
	answers := bufio.NewReader(l.conn)
	response, err := http.ReadResponse(answers, r)
	switch {
	case err != nil:
		return nil, l.fail(errDropped)
	case response.StatusCode == http.StatusServiceUnavailable:
		return nil, l.fail(errBusy)
	case response.StatusCode == http.StatusContinue:
		started()
		if response, err = http.ReadResponse(answers, r); err != nil {
			return nil, l.fail(errLost)
		}
	}
	l.body, response.Body = response.Body, l
	return response, nil
}

// fail closes the line and returns err, unless that only follows from the line having been cut at this end.
func (l *line) fail(err error) error {
	defer l.Close()
	return l.explain(err)
}

func (l *line) explain(err error) error {
	switch cause := context.Cause(l.ctx); {
	case !errors.Is(cause, ErrSilent):
		return cmp.Or(l.ctx.Err(), err)
	case l.sent:
		return fmt.Errorf("%w; it has the request, and may yet carry it out", cause)
	default:
		return cause
	}
}

func (l *line) Read(p []byte) (int, error) {
	n, err := l.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = l.explain(err)
	}
	return n, err
}

func (l *line) Close() error {
	l.stop()
	_ = l.conn.Close() // cancellation may have closed it already
	return nil
}

// call encodes a request, has it sent, and reads the answer.
func (op Operation[Request, Result]) call(
	ctx context.Context, request Request, send func(*http.Request) (*http.Response, error),
) (result Result, err error) {
	var body bytes.Buffer
	if err := WriteJSON(&body, request, ""); err != nil {
		return result, err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://ohmem"+op.path(), &body)
	if err != nil {
		return result, err
	}
	r.Header.Set("Accept", ndjson)
	response, err := send(r)
	if err != nil {
		return result, err
	}
	result, err = readReplies[Result](ctx, response.Body)
	return result, cmp.Or(err, response.Body.Close())
}

func readReplies[Result any](ctx context.Context, body io.Reader) (none Result, err error) {
	lines := json.NewDecoder(body)
	for {
		start := lines.InputOffset()
		next, err := readJSON[reply[Result]](lines)
		switch {
		case errors.Is(err, ErrSilent):
			return none, err
		case err != nil && lines.InputOffset() > start && ctx.Err() == nil: // a whole line came, so nothing was lost
			return none, fmt.Errorf("cannot read the answer of the process that has the vault open: %w", err)
		case err != nil:
			return none, cmp.Or[error](ctx.Err(), errLost)
		case next.Error != nil:
			return none, next.Error
		case next.Result != nil:
			return *next.Result, nil
		case next.Progress != nil:
			progressOf(ctx)(*next.Progress)
		}
	}
}

// ask carries out an operation only if a process holds the vault, and else fails with errNobody.
func (op Operation[Request, Result]) ask(ctx context.Context, state string, request Request) (Result, error) {
	return op.call(ctx, request, func(r *http.Request) (*http.Response, error) { return exchange(r, state, func() {}) })
}
