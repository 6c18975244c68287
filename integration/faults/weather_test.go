//go:build linux

package faults

import (
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"ohmem/integration/internal/rig"
)

// mishaps are what can befall a request.
var mishaps = map[string]rig.Hook{
	"Dropped":         func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) },
	"Delayed":         rig.Delay(700 * time.Millisecond),
	"ReplyLost":       rig.LoseReply,
	"LandsLate":       landLate,
	"RequestCut":      cutRequest,
	"ReplyCut":        cutReply,
	"ReplyCutQuietly": cutReplyQuietly,
	"409":             rig.Fail(http.StatusConflict, "ConditionalRequestConflict"),
	"429":             rig.Fail(http.StatusTooManyRequests, "TooManyRequests"),
	"500":             rig.Fail(http.StatusInternalServerError, "InternalError"),
	"503":             rig.Fail(http.StatusServiceUnavailable, "SlowDown"),
}

// landLate hangs up, and only later lets the store act.
func landLate(w http.ResponseWriter, r *http.Request, store http.Handler) {
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		connection.Close()
	}
	time.Sleep(300 * time.Millisecond)
	store.ServeHTTP(httptest.NewRecorder(), r.WithContext(context.WithoutCancel(r.Context())))
}

func cutRequest(w http.ResponseWriter, r *http.Request, store http.Handler) {
	r.Body = io.NopCloser(io.LimitReader(r.Body, r.ContentLength/2))
	store.ServeHTTP(w, r)
}

func cutReply(w http.ResponseWriter, r *http.Request, store http.Handler) {
	sendPart(w, record(r, store))
	panic(http.ErrAbortHandler)
}

// cutReplyQuietly is a gateway that loses the store part-way, and ends its own reply as if it were whole.
func cutReplyQuietly(w http.ResponseWriter, r *http.Request, store http.Handler) {
	reply := record(r, store)
	reply.Header().Del("Content-Length")
	sendPart(w, reply)
}

func record(r *http.Request, store http.Handler) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	store.ServeHTTP(reply, r)
	return reply
}

func sendPart(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Next(rand.N(max(1, reply.Body.Len()))))
	_ = http.NewResponseController(w).Flush()
}

// A weather brings a random mishap on one request in five.
type weather struct {
	mu      sync.Mutex
	random  *rand.Rand
	mishaps int
}

func (w *weather) hook(reply http.ResponseWriter, r *http.Request, store http.Handler) {
	if mishap := w.draw(); mishap != nil {
		mishap(reply, r, store)
		return
	}
	store.ServeHTTP(reply, r)
}

func (w *weather) draw() rig.Hook {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.random.IntN(5) > 0 {
		return nil
	}
	w.mishaps++
	return mishaps[slices.Sorted(maps.Keys(mishaps))[w.random.IntN(len(mishaps))]]
}

func (w *weather) count() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mishaps
}
