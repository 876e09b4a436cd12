package kube

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"

	"k8s.io/client-go/rest"
)

// useProxy sends every request through the proxy, which also resolves the server's name.
func useProxy(config *rest.Config, proxy url.URL) {
	if proxy.Scheme == "https" {
		// net/http would check the proxy against the cluster's authority and show it the cluster's client certificate. So
		// the dialer speaks TLS to it, with the system's authorities, and net/http sees a plain proxy.
		dial := config.Dial
		proxy.Scheme, proxy.Host = "http", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "443"))
		config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			plain, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			ctx, cancel := context.WithTimeout(ctx, dialTimeout)
			defer cancel()
			secure := tls.Client(plain, &tls.Config{ServerName: proxy.Hostname()})
			if err := secure.HandshakeContext(ctx); err != nil {
				_ = plain.Close() // the handshake's error says more
				return nil, err
			}
			return secure, nil
		}
	}
	config.Proxy = http.ProxyURL(&proxy)
}
