package s3

import (
	"context"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

const (
	noteSize  = 400 << 10
	perSecond = 2 << 10
)

// pipes is a listener whose connections are in memory, so that they run on the fake clock.
type pipes struct {
	net.Listener
	accepted chan net.Conn
	closed   <-chan struct{}
}

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (pipes) Close() error { return nil }

// overPipes returns a store with the real patience, whose server is handler.
func overPipes(t *testing.T, handler http.HandlerFunc) store.Store {
	h := connect(t, Config{Place: Place{Bucket: "notes"}, User: "ada", Endpoint: "http://127.0.0.1:0", AccessKeyID: "id", SecretAccessKey: "secret"})
	listener := pipes{accepted: make(chan net.Conn), closed: t.Context().Done()}
	h.transport.pool.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener.accepted <- far
		return &meteredConn{Conn: near, heard: &h.transport.heard}, nil
	}
	go func() { _ = (&http.Server{Handler: handler, ReadHeaderTimeout: time.Hour}).Serve(listener) }()
	return h.Open("p")
}

// crawl moves up to limit bytes of a note, and then hangs if there are more.
func crawl(t *testing.T, limit int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.Header().Set("Content-Length", strconv.Itoa(noteSize))
		}
		for range limit / perSecond {
			time.Sleep(time.Second)
			if r.Method == http.MethodPut {
				_, _ = io.CopyN(io.Discard, r.Body, perSecond)
			} else {
				_, _ = w.Write(make([]byte, perSecond))
			}
		}
		if limit < noteSize {
			<-t.Context().Done()
		}
	}
}

func TestOnlyATransferThatMakesNoProgressTimesOut(t *testing.T) {
	for limit, want := range map[int]error{noteSize: nil, noteSize / 2: errStalled} {
		synctest.Test(t, func(t *testing.T) {
			s := overPipes(t, crawl(t, limit))
			st.Want(t, s.Put(t.Context(), "objects/n/r.md", make([]byte, noteSize)), want)
			st.Want(t, st.GetErr(t, s, "objects/n/r.md"), want)
		})
	}
}

func TestARequestWaitsBehindOthersThatMoveButNotForEver(t *testing.T) {
	for queued, want := range map[time.Duration]error{5 * defaultPatience: nil, 20 * defaultPatience: errStalled} {
		synctest.Test(t, func(t *testing.T) {
			s := overPipes(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodGet {
					crawl(t, noteSize)(w, r)
				} else {
					time.Sleep(queued)
				}
			})
			var download sync.WaitGroup
			defer download.Wait()
			download.Go(func() { _ = st.GetErr(t, s, "objects/n/large.md") })
			st.Want(t, s.Put(t.Context(), "objects/n/small.md", nil), want)
		})
	}
}
