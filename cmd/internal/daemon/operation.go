package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

const (
	ndjson     = "application/x-ndjson"
	maxRequest = 1 << 20
	unreadable = "cannot read the request"
	remount    = "if ohmem was upgraded, unmount and mount again"
)

// traits say how an operation may be treated when holders come and go.
type traits uint8

const (
	// once marks a change that must not be repeated when its answer is lost.
	once traits = 1 << iota
	// slow marks work that may take long, which a command does not do for others: it could not exit.
	slow
	// immediate marks an operation that need not see the latest saves.
	immediate
	// outlastsGate marks an operation that waits for the gate to close, and so must not be counted by it.
	outlastsGate
)

// An Operation is a route of the API, with the types of its request and result. See [Call].
type Operation[Request, Result any] struct {
	name   string
	traits traits
	run    func(context.Context, *holder, Request) (Result, error)
}

// None is the request or result of an operation that needs none.
type None struct{}

// A reply is one line of an answer: any number with progress, then one with a result or an error.
type reply[Result any] struct {
	Progress *sync.Progress `json:"progress,omitzero"`
	Result   *Result        `json:"result,omitzero"`
	Error    *ops.Failure   `json:"error,omitzero"`
}

type route interface {
	path() string
	register(*http.ServeMux, *holder)
}

// routes holds every operation, so that defining one is enough to serve it.
var routes []route

func define[Request, Result any](name string, t traits, run func(context.Context, *holder, Request) (Result, error)) Operation[Request, Result] {
	op := Operation[Request, Result]{name, t, run}
	routes = append(routes, op)
	return op
}

func (op Operation[Request, Result]) path() string { return "/v1/" + op.name }

func (op Operation[Request, Result]) register(mux *http.ServeMux, h *holder) {
	handler := op.handler(h)
	if op.traits&outlastsGate == 0 {
		handler = h.admit(op.traits, operationGrace, handler)
	}
	mux.Handle("POST "+op.path(), handler)
}

func (op Operation[Request, Result]) handler(h *holder) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := decode[Request](w, r)
		if err != nil {
			refuse(w, http.StatusBadRequest, ops.Invalid("%s: %v", unreadable, err))
			return
		}
		ctx := r.Context()
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("Accept") == ndjson {
			w.Header().Set("Content-Type", ndjson)
			ctx = WithProgress(ctx, streamProgress(w))
		}
		_ = WriteJSON(w, op.answer(ctx, h, request), "") // fails only when the client has gone
	}
}

func (op Operation[Request, Result]) answer(ctx context.Context, h *holder, request Request) reply[Result] {
	result, err := op.settleAndRun(ctx, h, request)
	if err == nil {
		return reply[Result]{Result: &result}
	}
	if errors.Is(context.Cause(ctx), errLeaving) {
		if op.traits&once == 0 {
			panic(http.ErrAbortHandler) // which makes the client ask the next holder
		}
		err = errLeaving
	}
	return reply[Result]{Error: ops.Describe(err)}
}

func (op Operation[Request, Result]) settleAndRun(ctx context.Context, h *holder, request Request) (none Result, err error) {
	if op.traits&immediate == 0 {
		// A change that was admitted is not to fail because its holder is leaving meanwhile.
		if err := h.Vault.Settle(context.WithoutCancel(ctx)); err != nil {
			return none, err
		}
	}
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), errLeaving) {
		return none, ctx.Err()
	}
	if op.traits&once != 0 {
		defer h.lookout.refresh()
	}
	return op.run(ctx, h, request)
}

func decode[Request any](w http.ResponseWriter, r *http.Request) (none Request, err error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err != nil {
		return none, err
	}
	return parseRequest[Request](body)
}

// refuse answers a request that was not started.
func refuse(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = WriteJSON(w, reply[None]{Error: ops.Describe(err)}, "")
}

func unknownRoute(w http.ResponseWriter, r *http.Request) {
	refuse(w, http.StatusNotFound, &ops.Failure{
		Kind:    ops.KindNotFound,
		Message: fmt.Sprintf("the process that has the vault open does not know %s %s", r.Method, r.URL.Path),
		Next:    remount,
	})
}
