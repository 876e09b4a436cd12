package sim

import (
	"io"
	"net"
	"net/http"
	"strings"
)

// serveProxy makes the simulator's own address an HTTPS proxy inside the clusters' network, which is one of the ways to
// a private cluster. It leads only to the simulator itself.
// https://learn.microsoft.com/azure/aks/private-clusters
func (w *World) serveProxy(out http.ResponseWriter, r *http.Request) {
	own := strings.TrimPrefix(w.URL, "https://")
	if r.Host != own {
		http.Error(out, "This proxy leads only to "+own+".", http.StatusForbidden)
		return
	}
	server, err := net.Dial("tcp", own)
	if err != nil {
		http.Error(out, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(out).Hijack()
	if err != nil {
		http.Error(out, "This proxy speaks HTTP/1.1.", http.StatusHTTPVersionNotSupported)
		return
	}
	defer client.Close()
	w.proxied.Store(server.LocalAddr().String(), true)
	defer w.proxied.Delete(server.LocalAddr().String())
	// An error means that one side has hung up, which ends the other too.
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, buffered)
	}()
	_, _ = io.Copy(client, server)
}
