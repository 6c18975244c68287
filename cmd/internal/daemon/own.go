package daemon

import (
	"context"
	"io"
	"net"
	"net/http"
)

// ownConn is the holder's end of a connection from its own process.
type ownConn struct{ net.Conn }

// exchangeWithin sends a request to a server in this process. It needs no socket, which a sandbox may forbid.
func exchangeWithin(server *http.Server, r *http.Request, started func()) (*http.Response, error) {
	near, far := net.Pipe()
	listener := make(oneConn, 1)
	listener <- ownConn{far}
	close(listener)
	_ = server.Serve(listener) // it returns once it has taken the connection
	ctx, stop := context.WithCancel(r.Context())
	return openLine(ctx, near, stop).roundTrip(r, started)
}

// isOwn reports whether a request is the one that a command opened the vault for.
func isOwn(r *http.Request) bool {
	_, own := r.Context().Value(connKey{}).(ownConn)
	return own
}

// oneConn is a listener that ends after the connection that it holds.
type oneConn chan net.Conn

func (l oneConn) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, io.EOF
}

func (oneConn) Close() error   { return nil }
func (oneConn) Addr() net.Addr { return &net.UnixAddr{} }
