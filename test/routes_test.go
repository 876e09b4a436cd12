//go:build unix

package test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

const configFile = ".config/akspool/config.yaml"

// mixedFleet has the private cluster vault and the public one shop.
func mixedFleet(t *testing.T) *site {
	cluster := estate.Of("", estate.Pool("apps", "D4s_v5", 2)).With(estate.EntraID)
	return startSite(t, arm.Settings{}, cluster.Named("rg", "vault").With(estate.Private), cluster.Named("rg", "shop"))
}

// relay leads every connection to the simulator, once greet has agreed to it.
func (s *site) relay(greet func(client *bufio.Reader, reply io.Writer) bool) (address string, connections *atomic.Int32) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = listener.Close() })
	connections = new(atomic.Int32)
	serve := func(client net.Conn) {
		defer client.Close()
		incoming := bufio.NewReader(client)
		if !greet(incoming, client) {
			return
		}
		server, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "https://"))
		if err != nil {
			return
		}
		connections.Add(1)
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, incoming)
		}()
		_, _ = io.Copy(client, server)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().String(), connections
}

// greetHTTP wants the user me with the password hunter2.
func greetHTTP(client *bufio.Reader, reply io.Writer) bool {
	request, err := http.ReadRequest(client)
	if err != nil || request.Header.Get("Proxy-Authorization") != "Basic bWU6aHVudGVyMg==" {
		fmt.Fprint(reply, "HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
		return false
	}
	fmt.Fprint(reply, "HTTP/1.1 200 OK\r\n\r\n")
	return true
}

// greetSOCKS takes an offer of one method, and a request for an IPv4 address.
func greetSOCKS(client *bufio.Reader, reply io.Writer) bool {
	_, _ = client.Discard(3)
	_, _ = reply.Write([]byte{5, 0})
	_, _ = client.Discard(10)
	_, err := reply.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	return err == nil
}

func TestAPrivateClusterSaysHowToReachIt(t *testing.T) {
	t.Parallel()
	s := mixedFleet(t)
	m := s.machine(false)
	const advice = `routes: [{clusters: vault, proxy: "socks5://localhost:1080"}]`
	for command, code := range map[string]int{"nodes vault": 1, "doctor vault": 0, "why vault": 0, "rotate vault" + toLargerNodes: 3} {
		m.start(command).exits(code).says(advice)
	}
	m.open("vault").sees("run akspool inside its network").sees("socks5://localhost:1080")

	m.write(configFile, strings.Replace(advice, "socks5://localhost:1080", s.URL, 1))
	m.start("rotate vault" + toLargerNodes).exits(0)
	m.start("doctor vault").exits(0).says("Kubernetes route: proxy "+s.URL, "config.yaml:1", "Kubernetes API: reachable")
	m.open("").sees("vault").press(down, "d").sees("Route", "proxy "+s.URL)
}

func TestAProxyCarriesOnlyItsClustersKubernetesTraffic(t *testing.T) {
	t.Parallel()
	s := mixedFleet(t)
	for scheme, greet := range map[string]func(*bufio.Reader, io.Writer) bool{"http://me:hunter2@": greetHTTP, "socks5://": greetSOCKS} {
		m := s.machine(false)
		address, connections := s.relay(greet)
		m.write(configFile, fmt.Sprintf("routes:\n- {clusters: 'rg/SH*', proxy: '%s'}\n- {clusters: '*', proxy: '%s'}", scheme+address, s.URL))
		m.start("pools").exits(0)
		if m.start("nodes vault").exits(0); connections.Load() > 0 {
			t.Errorf("%s carried a request to Azure or to another cluster", scheme)
		}
		if m.start("nodes shop").exits(0).says("Ready"); connections.Load() == 0 {
			t.Errorf("%s was not used", scheme)
		}
		m.start("config").exits(0).says(address).omits("hunter2")
		m.start("doctor").exits(0).says(address).omits("hunter2")
	}
}

func TestABrokenRouteIsNamedAndSparesOtherClusters(t *testing.T) {
	t.Parallel()
	s := mixedFleet(t)
	guarded, _ := s.relay(greetHTTP)
	dead, _ := s.relay(func(*bufio.Reader, io.Writer) bool { return false })
	for route, want := range map[string]string{
		"proxy: 'http://me:hunter3@" + guarded + "'": "Proxy Authentication Required",
		"proxy: 'socks5://me:hunter3@" + dead + "'":  "Check that the proxy is running",
		"kubeconfig: absent":                         "cannot read the kubeconfig",
	} {
		m := s.machine(false)
		m.write(configFile, "routes:\n- {clusters: vault, "+route+"}")
		m.start("doctor vault").exits(0).says(want, "config.yaml:2").omits("hunter3")
		m.start("rotate vault"+toLargerNodes).exits(3).says(want, "config.yaml:2").omits("hunter3")
		m.start("nodes shop").exits(0)
	}
}

// tunnelConfig is what `az aks bastion` writes: a port on localhost, with the server's own name for TLS.
func (s *site) tunnelConfig(cluster, serverName, kubeloginMode string) string {
	address, _ := s.relay(func(*bufio.Reader, io.Writer) bool { return true })
	_, port, _ := net.SplitHostPort(address)
	return fmt.Sprintf(`
current-context: %[1]s
contexts: [{name: %[1]s, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: 'https://localhost:%[2]s/kube/%[3]s/rg/%[1]s', tls-server-name: '%[4]s', certificate-authority: '%[5]s'}}]
users: [{name: u, user: {exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: kubelogin, args: [get-token, --server-id, %[6]s, -l, %[7]s]}}}]
`, cluster, port, estate.Subscription, serverName, filepath.Join(s.dir, "ca.pem"), arm.ServerApplication, kubeloginMode)
}

func TestARouteThroughATunnelsContext(t *testing.T) {
	t.Parallel()
	s := mixedFleet(t)
	m := s.machine(false)
	m.write(configFile, `routes: [{clusters: "*", context: "{name}", kubeconfig: ~/tunnel}]`)
	m.write("tunnel", s.tunnelConfig("shop", "127.0.0.1", "devicecode"))
	m.start("nodes shop").exits(0).says("Ready")
	m.start("doctor shop").exits(0).says("Kubernetes route: context shop of "+m.home, "own Azure login, in place of kubelogin's devicecode mode")

	m.write("tunnel", s.tunnelConfig("shop", "", "devicecode"))
	m.start("nodes shop").exits(1).says("tls-server-name")
	m.start("nodes shop --kubeconfig " + m.write("flag", s.tunnelConfig("shop", "127.0.0.1", "interactive"))).exits(0)

	m.write(configFile, `routes: [{clusters: "*", context: shop, kubeconfig: ../../flag}]`)
	m.start("nodes vault").exits(3).says("leads to another cluster", "config.yaml:1")
}

func TestKubeloginKeepsItsPrincipal(t *testing.T) {
	t.Parallel()
	s := mixedFleet(t)
	m := s.machine(false)
	flag := " --kubeconfig " + m.write("spn", s.tunnelConfig("shop", "127.0.0.1", "spn"))
	m.start("nodes shop"+flag).exits(1).says(`"kubelogin"`, "is not installed")
	m.write("kubelogin", fmt.Sprintf("#!/bin/sh\necho '{\"status\": {\"token\": %q}}'", s.Login.Issue(arm.ServerApplication, sim.Tenant)))
	m.start("doctor shop"+flag).exits(0).says("running kubelogin in its spn mode", "Kubernetes API: reachable")
}
