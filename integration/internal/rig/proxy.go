package rig

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A Proxy stands before an S3 store. Machines that sign in to its Store go through it, so each can
// have a proxy of its own; the test looks into the bucket through the original.
type Proxy struct {
	Store
	mu       sync.Mutex
	hook     Hook
	requests []Request
	serving  atomic.Int64
}

// A Request is one that reached a proxy.
type Request struct {
	Method, Path string
	Size         int // of its body
}

// IsSwap reports whether the request replaces a manifest.
func (r Request) IsSwap() bool {
	return r.Method == http.MethodPut && strings.HasSuffix(r.Path, "/manifest.json")
}

// IsUpload reports whether the request stores a revision's body.
func (r Request) IsUpload() bool {
	return r.Method == http.MethodPut && strings.Contains(r.Path, "/objects/")
}

// A Hook handles a request in place of the store, to which it may pass it on.
type Hook func(w http.ResponseWriter, r *http.Request, store http.Handler)

// NewProxy starts a proxy that passes everything on.
func NewProxy(t testing.TB, s Store) *Proxy {
	t.Helper()
	target, err := url.Parse(s.Endpoint)
	Check(t, err)
	transport := &http.Transport{MaxIdleConnsPerHost: 128, DisableCompression: true}
	store := httputil.NewSingleHostReverseProxy(target) // it keeps the Host header, which is signed
	store.Transport, store.ErrorLog = upstream{transport}, log.New(io.Discard, "", 0)
	p := &Proxy{Store: s}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.serve(w, r, store) }))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		transport.CloseIdleConnections()
	})
	p.Endpoint = server.URL
	return p
}

// upstream never uses a connection again after a swap, since MinIO hangs up after a 412 without saying so.
type upstream struct{ *http.Transport }

func (u upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Close = r.Method == http.MethodPut && (r.Header.Get("If-Match") != "" || r.Header.Get("If-None-Match") != "")
	return u.Transport.RoundTrip(r)
}

// serve reads the body first, because only then does a request's context end when its client leaves.
func (p *Proxy) serve(w http.ResponseWriter, r *http.Request, store http.Handler) {
	p.serving.Add(1)
	defer p.serving.Add(-1)
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	p.mu.Lock()
	p.requests = append(p.requests, describe(r))
	hook := p.hook
	p.mu.Unlock()
	if hook == nil {
		store.ServeHTTP(w, r)
		return
	}
	hook(w, r, store)
}

func describe(r *http.Request) Request { return Request{r.Method, r.URL.Path, int(r.ContentLength)} }

// SetHook gives all later requests to h, or with nil to the store.
func (p *Proxy) SetHook(h Hook) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hook = h
}

// Requests returns every request so far, in order of arrival.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Idle reports whether every request so far has been answered or dropped.
func (p *Proxy) Idle() bool { return p.serving.Load() == 0 }

// Only limits a hook to some requests, as in Fail(500, "InternalError").Only(Request.IsSwap).
func (h Hook) Only(match func(Request) bool) Hook {
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if match(describe(r)) {
			h(w, r, store)
			return
		}
		store.ServeHTTP(w, r)
	}
}

// Fail answers with an S3 error.
func Fail(status int, code string) Hook {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>refused by the test</Message></Error>", code)
	}
}

// Delay adds latency.
func Delay(d time.Duration) Hook {
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		time.Sleep(d)
		store.ServeHTTP(w, r)
	}
}

// LoseReply lets the store act, and then cuts the connection.
func LoseReply(_ http.ResponseWriter, r *http.Request, store http.Handler) {
	store.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// Hold sets a hook that keeps matching requests from the store until release, and drops those whose
// client gives up first. arrived reports whether there has been one.
func (p *Proxy) Hold(match func(Request) bool) (arrived func() bool, release func()) {
	released := make(chan struct{})
	p.SetHook(Hook(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		select {
		case <-released:
			store.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}).Only(match))
	before := len(p.Requests())
	return func() bool { return slices.ContainsFunc(p.Requests()[before:], match) }, sync.OnceFunc(func() { close(released) })
}
