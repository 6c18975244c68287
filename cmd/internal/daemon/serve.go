package daemon

import (
	"context"
	"errors"
	"net/http"
	"time"

	"ohmem/cmd/internal/plugin"
)

// How long a request may go on once its holder is leaving. An operation that is cut short is
// repeated or was slow. A plugin's request would fail, and is rarely slow, so it gets longer.
const (
	operationGrace = 250 * time.Millisecond
	pluginGrace    = 5 * time.Second
)

var errBusy = errors.New("the process that has the vault open cannot do this; ask again")

func (h *holder) handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes {
		route.register(mux, h)
	}
	mux.Handle(plugin.Prefix, h.admit(0, pluginGrace, h.introducing(h.host.Handler())))
	mux.HandleFunc("/", unknownRoute)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-h.ready:
			mux.ServeHTTP(w, r)
		case <-h.leaving.Done():
			refuse(w, http.StatusServiceUnavailable, errBusy)
		}
	})
}

// admit either turns a request away untouched, with 503, or tells the client that it has started,
// with 100 Continue, and runs it. A client that saw no 100 may therefore send any request again.
func (h *holder) admit(t traits, grace time.Duration, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		guest := h.role.Load() == RoleCommand && !isOwn(r)
		if guest && t&slow != 0 || !h.gate.enter() {
			refuse(w, http.StatusServiceUnavailable, errBusy)
			return
		}
		defer h.gate.leave()
		ctx, stop := h.untilLeaving(r.Context(), w, grace)
		defer stop()
		if r.Header.Get("Expect") != "" {
			w.WriteHeader(http.StatusContinue)
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	}
}

// untilLeaving ends a request that outstays its holder by more than grace, even if its client has
// stopped reading or writing.
func (h *holder) untilLeaving(ctx context.Context, w http.ResponseWriter, grace time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	finished, stopped := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(h.leaving, func() {
		defer close(stopped)
		select {
		case <-finished:
		case <-time.After(grace):
			cancel(errLeaving)
			_ = http.NewResponseController(w).SetReadDeadline(time.Now())
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
		}
	})
	return ctx, func() {
		close(finished)
		if !stop() {
			<-stopped
		}
		cancel(nil)
	}
}
