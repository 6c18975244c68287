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
	"io/fs"
	"net"
	"net/http"
	"syscall"

	"ohmem/cmd/internal/ops"
)

var (
	errNobody  = errors.New("no process has the vault open")
	errDropped = errors.New("the process that has the vault open keeps hanging up")
	errLost    = &ops.Failure{
		Kind:    ops.KindFailed,
		Message: "the process that had the vault open ended before it answered",
		Next:    "it may have done the work: see `ohmem status` and `ohmem log` before you run this again",
	}
)

// exchange sends a request once, on a connection of its own. After errNobody, errBusy and
// errDropped nothing was done; after errLost the request had started.
func exchange(r *http.Request, state string, started func()) (*http.Response, error) {
	ctx := r.Context()
	conn, err := dial(ctx, state)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		return nil, errNobody
	case errors.Is(err, syscall.EAGAIN): // its queue is full
		return nil, errBusy
	case err != nil:
		return nil, cmp.Or(ctx.Err(), err)
	}
	body := &connBody{conn: conn, stop: context.AfterFunc(ctx, func() { conn.Close() })}
	response, err := roundTrip(conn, r, started)
	if err != nil {
		body.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	body.Reader, response.Body = response.Body, body
	return response, nil
}

func roundTrip(conn net.Conn, r *http.Request, started func()) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Expect", "100-continue")
	r.Close = true
	if r.GetBody != nil {
		r.Body, _ = r.GetBody() // from memory, so it cannot fail
	}
	_ = r.Write(conn) // a holder that hung up early may still have said why
	answers := bufio.NewReader(conn)
	response, err := http.ReadResponse(answers, r)
	switch {
	case err != nil:
		return nil, errDropped
	case response.StatusCode == http.StatusServiceUnavailable:
		return nil, errBusy
	case response.StatusCode != http.StatusContinue:
		return response, nil
	}
	started()
	response, err = http.ReadResponse(answers, r)
	if err != nil {
		return nil, errLost
	}
	return response, nil
}

// A connBody is a response's body that owns its connection. Closing it cancels the request.
type connBody struct {
	io.Reader
	conn net.Conn
	stop func() bool
}

func (b *connBody) Close() error {
	b.stop()
	_ = b.conn.Close() // cancellation may have closed it already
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
		line, err := readJSON[reply[Result]](lines)
		switch {
		case err != nil && lines.InputOffset() > start && ctx.Err() == nil: // a whole line came, so nothing was lost
			return none, fmt.Errorf("cannot read the answer of the process that has the vault open: %w", err)
		case err != nil:
			return none, cmp.Or[error](ctx.Err(), errLost)
		case line.Error != nil:
			return none, line.Error
		case line.Result != nil:
			return *line.Result, nil
		case line.Progress != nil:
			progressOf(ctx)(*line.Progress)
		}
	}
}

// ask carries out an operation only if a process holds the vault, and else fails with errNobody.
func (op Operation[Request, Result]) ask(ctx context.Context, state string, request Request) (Result, error) {
	return op.call(ctx, request, func(r *http.Request) (*http.Response, error) { return exchange(r, state, func() {}) })
}
