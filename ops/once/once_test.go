package once

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"akspool/ops/errs"
)

func request(ctx context.Context, server *httptest.Server, method, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, server.URL, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	return server.Client().Do(req)
}

// resetting speaks just enough HTTP/2 to reset the first stream with a code on which net/http tries again.
func resetting(t *testing.T, code byte, arrived *atomic.Int32) *httptest.Server {
	const preface, headers, reset, settings, ok = 24, 1, 3, 4, 0x88
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, preface)
		_, _ = conn.Write([]byte{0, 0, 0, settings, 0, 0, 0, 0, 0})
		for frame := make([]byte, 9); ; {
			if _, err := io.ReadFull(conn, frame); err != nil {
				return
			}
			_, _ = io.CopyN(io.Discard, conn, int64(frame[1])<<8|int64(frame[2]))
			switch stream := frame[8]; {
			case frame[3] != headers:
			case arrived.Add(1) == 1:
				_, _ = conn.Write([]byte{0, 0, 4, reset, 0, 0, 0, 0, stream, 0, 0, 0, code})
			default:
				_, _ = conn.Write([]byte{0, 0, 1, headers, 5, 0, 0, 0, stream, ok})
			}
		}
	}}
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func TestHTTP2DoesNotRepeatAWrite(t *testing.T) {
	const protocolError, refusedStream = 1, 7
	for _, code := range []byte{protocolError, refusedStream} {
		for method, body := range map[string]string{http.MethodDelete: "", http.MethodPost: "", http.MethodPut: "{}"} {
			var unguarded, guarded atomic.Int32
			if _, err := request(t.Context(), resetting(t, code, &unguarded), method, body); err != nil || unguarded.Load() != 2 {
				t.Fatalf("left alone, net/http sent %s %d times, and gave %v", method, unguarded.Load(), err)
			}
			server := resetting(t, code, &guarded)
			_, err := Send(t.Context(), func(ctx context.Context) (*http.Response, error) { return request(ctx, server, method, body) })
			if !errs.Is(err, errs.Transient) || guarded.Load() != 1 {
				t.Errorf("%s was sent %d times, and gave %v", method, guarded.Load(), err)
			}
		}
	}
}

func TestAWriteWhoseCheckFailsDoesNotLeave(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		var arrived atomic.Int32
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) }))
		server.EnableHTTP2 = http2
		server.StartTLS()
		const rounds = 20
		for range rounds {
			for _, verdict := range []error{nil, errors.New("too late")} {
				_, err := Send(Provided(t.Context(), func() error { return verdict }), func(ctx context.Context) (*http.Response, error) {
					return request(ctx, server, http.MethodDelete, "")
				})
				if !errors.Is(err, verdict) {
					t.Errorf("the check gave %v, and the write %v", verdict, err)
				}
			}
		}
		if server.Close(); arrived.Load() != rounds {
			t.Errorf("with HTTP/2 %t, %d writes arrived, not %d", http2, arrived.Load(), rounds)
		}
	}
}
