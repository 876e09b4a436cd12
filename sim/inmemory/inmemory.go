// Package inmemory serves HTTP to tests and rehearsals without sockets, on which testing/synctest could not wait.
package inmemory

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"testing"
)

// Start speaks plain HTTP where the client expects TLS, which spares the handshakes. Whatever address a request has, the
// transport takes it to the handler.
func Start(handler http.Handler) (_ http.RoundTripper, stop func()) {
	listener := pipes{make(chan net.Conn), make(chan struct{})}
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	transport := &http.Transport{DialContext: listener.dial, DialTLSContext: listener.dial, MaxIdleConnsPerHost: 16}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends only by Close
	return transport, func() {
		_ = server.Close() // pipes close without fail
		serving.Wait()
		transport.CloseIdleConnections()
	}
}

// Serve is Start for the length of a test.
func Serve(t testing.TB, handler http.Handler) http.RoundTripper {
	transport, stop := Start(handler)
	t.Cleanup(stop)
	return transport
}

type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l pipes) Addr() net.Addr { return &net.TCPAddr{} }

func (l pipes) Close() error {
	close(l.closed)
	return nil
}

func (l pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}
