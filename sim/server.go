package sim

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"time"
)

// Server is a world on a loopback port.
type Server struct {
	*World
	CA []byte // PEM

	http  *http.Server
	files *files
}

// Start serves a scenario over HTTPS, under a certificate of its own.
func Start(scenario *Scenario, opts Options) (_ *Server, err error) {
	s := &Server{files: &files{}}
	certificate, ca, err := newCertificate()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.CA, s.http = ca, &http.Server{TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}}, ErrorLog: log.New(io.Discard, "", 0)}
	defer func() {
		if err != nil {
			err = errors.Join(err, listener.Close())
			s.Close()
		}
	}()
	if opts.Dir != "" {
		if opts, err = s.files.open(opts); err != nil {
			return nil, err
		}
	}
	world, err := NewWorld(scenario, opts, "https://"+listener.Addr().String(), ca)
	if err != nil {
		return nil, err
	}
	s.World, s.http.Handler = world, world
	if opts.Dir != "" {
		if err := s.writeEnvironment(opts.Dir, scenario.Snapshot); err != nil {
			return nil, err
		}
	}
	go func() { _ = s.http.ServeTLS(listener, "", "") }() // it ends only by Close
	return s, nil
}

// Transport trusts this server alone, and uses no proxy.
func (s *Server) Transport() http.RoundTripper {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.CA)
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
}

func (s *Server) Close() {
	_ = s.http.Close() // nothing is left to do about a listener that fails to close
	if s.World != nil {
		s.World.Close()
	}
	s.files.close()
}

// newCertificate is its own authority, and good for the loopback address alone. Its key never leaves memory.
func newCertificate() (certificate tls.Certificate, authority []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return certificate, nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "akspool simulator"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA:        true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}
