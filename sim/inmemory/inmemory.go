// Package inmemory serves HTTP to tests without sockets, on which testing/synctest could not wait.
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

// Serve speaks plain HTTP where the client expects TLS, which spares hundreds of tests their handshakes.
func Serve(t testing.TB, handler http.Handler) http.RoundTripper {
	listener := pipes{make(chan net.Conn), make(chan struct{})}
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	transport := &http.Transport{DialTLSContext: listener.dial, MaxIdleConnsPerHost: 16}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends only by Close
	t.Cleanup(func() {
		_ = server.Close() // pipes close without fail
		serving.Wait()
		transport.CloseIdleConnections()
	})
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
