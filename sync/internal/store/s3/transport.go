package s3

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"golang.org/x/sys/unix"
)

const (
	defaultPatience = 6 * time.Second // with a server that says nothing
	mostPatiences   = 10              // that a request may stand still on a busy line
	drainedAtLeast  = 16 << 10        // the bytes that leave a buffer on the way in one patience
	unsentAtMost    = 16 << 10        // the bytes that the kernel takes before it can send them
	idleConnections = 64
)

var errStalled = errors.New("the server stopped answering")

// transport gives up on silence, and not on slowness: a large note on a poor line may take as long
// as it needs. It follows no redirect, since notes go only where they were told to.
type transport struct {
	pool      *http.Transport
	patience  time.Duration
	heard     atomic.Int64 // bytes received on all connections
	uploading atomic.Int64 // bytes of the requests that await an answer
}

// newTransport starts from the SDK's client, if it made one to honour AWS_CA_BUNDLE.
func newTransport(configured aws.HTTPClient) *transport {
	client, ok := configured.(*awshttp.BuildableClient)
	if !ok {
		client = awshttp.NewBuildableClient()
	}
	pool := client.GetTransport()
	t := &transport{pool: pool, patience: defaultPatience}
	pool.DialContext = t.dial
	pool.TLSHandshakeTimeout = mostPatiences * defaultPatience
	pool.MaxIdleConnsPerHost = idleConnections
	pool.WriteBufferSize = 16 << 10 // the headers and a typical note in one write
	pool.DisableCompression = true  // gzip makes ETags weak

	// With a connection to itself, a request shows its own progress and never queues behind a large one.
	pool.Protocols = new(http.Protocols)
	pool.Protocols.SetHTTP1(true)
	pool.TLSClientConfig.NextProtos = nil
	return t
}

// dial keeps the kernel from taking a whole note at once, which would hide how it is getting on.
func (t *transport) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentAtMost) // sandboxes may lack it
		})
	}}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &meteredConn{Conn: conn, heard: &t.heard}, nil
}

func (t *transport) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	var moved atomic.Int64
	go t.watch(ctx, &moved, cancel)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { meter(got.Conn, &moved) },
	})
	t.uploading.Add(request.ContentLength)
	response, err := t.pool.RoundTrip(request.WithContext(ctx))
	t.uploading.Add(-request.ContentLength)
	if err != nil {
		cancel(nil)
		return nil, err
	}
	response.Body = watchedBody{response.Body, cancel}
	return response, nil
}

// watch cancels a request once none of its bytes have moved for too long. They may be waiting in a router
// or a proxy, so it waits longer while other requests get answers, or uploads may still be draining.
func (t *transport) watch(ctx context.Context, moved *atomic.Int64, cancel context.CancelCauseFunc) {
	tick := t.patience / 12
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var still, silent time.Duration // this request, and the whole line
	for heard := t.heard.Load(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		still, silent = still+tick, silent+tick
		if moved.Swap(0) > 0 {
			still, silent = 0, 0
		}
		if now := t.heard.Load(); now != heard {
			heard, silent = now, 0
		}
		draining := t.patience * time.Duration(t.uploading.Load()) / drainedAtLeast
		if silent >= t.patience+draining || still >= mostPatiences*t.patience {
			cancel(errStalled)
		}
	}
}

// A meteredConn counts its bytes for the line, and for the request that is using it.
type meteredConn struct {
	net.Conn
	heard *atomic.Int64
	moved atomic.Pointer[atomic.Int64]
}

// meter has the bytes of a connection counted in moved from now on.
func meter(conn net.Conn, moved *atomic.Int64) {
	switch conn := conn.(type) {
	case *tls.Conn:
		meter(conn.NetConn(), moved)
	case *meteredConn:
		conn.moved.Store(moved)
	}
}

func (c *meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.heard.Add(int64(n))
	c.count(n)
	return n, err
}

func (c *meteredConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.count(n)
	return n, err
}

func (c *meteredConn) count(n int) {
	if moved := c.moved.Load(); moved != nil {
		moved.Add(int64(n))
	}
}

// A watchedBody ends the watch when it is closed.
type watchedBody struct {
	io.ReadCloser
	cancel context.CancelCauseFunc
}

func (b watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
