//go:build unix

package test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// simulator is a running `akspool sim`, known only by the files that it writes.
type simulator struct {
	*process
	dir    string
	env    map[string]string
	client *http.Client
}

func startSimulator(t *testing.T) *simulator {
	t.Helper()
	return simulate(t, "testdata/shop")
}

func simulate(t *testing.T, scenario string) *simulator {
	t.Helper()
	s := &simulator{dir: t.TempDir(), env: map[string]string{}}
	s.process = newMachine(t).start("sim --scenario " + scenario + " --speed 300 --dir " + s.dir)
	s.reaches("the env file", func() bool { return s.file("env") != "" })
	for line := range strings.Lines(s.file("env")) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		s.env[name] = strings.Trim(value, "'")
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(s.file(filepath.Base(s.env["SSL_CERT_FILE"]))))
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return s
}

func (s *simulator) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.dir, name)) // absent is empty
	return string(content)
}

// machine is a new computer that has sourced the env file.
func (s *simulator) machine(more ...string) *machine {
	for name, value := range s.env {
		more = append(more, name+"="+value)
	}
	return newMachine(s.t, more...)
}

// requests are the paths of the logged requests that a condition in gjson's syntax selects.
func (s *simulator) requests(condition string) []string {
	var paths []string
	for _, path := range gjson.Get(s.file("requests.jsonl"), "..#("+condition+")#.path").Array() {
		paths = append(paths, path.Str)
	}
	return paths
}

func (s *simulator) call(method, path, token, body string) gjson.Result {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.env["AKSPOOL_ARM_ENDPOINT"]+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Authorization": {"Bearer " + token}}
	response, err := s.client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= 300 {
		s.t.Fatalf("%s %s: %s %v %s", method, path, response.Status, err, reply)
	}
	return gjson.ParseBytes(reply)
}

func (s *simulator) token() string {
	return s.call(http.MethodPost, "/"+s.env["AZURE_TENANT_ID"]+"/oauth2/v2.0/token", "", url.Values{
		"grant_type": {"client_credentials"}, "scope": {"https://management.core.windows.net//.default"},
		"client_id": {s.env["AZURE_CLIENT_ID"]}, "client_secret": {s.env["AZURE_CLIENT_SECRET"]},
	}.Encode()).Get("access_token").Str
}

// holdDrains makes every eviction after the first fail, so that a rotation stays in mid-drain however slow the test is.
func (s *simulator) holdDrains() (held func() bool, release func()) {
	s.call(http.MethodPost, "/sim/faults", "", "{api: kube, path: /eviction, status: 503, skip: 1}")
	before := len(s.requests("status==503"))
	return func() bool { return len(s.requests("status==503")) > before }, func() { s.call(http.MethodDelete, "/sim/faults", "", "") }
}

// pools describes a cluster's pools, each as "name size count min max".
func (s *simulator) pools(cluster string) []string {
	s.t.Helper()
	var pools []string
	for _, p := range gjson.Parse(s.machine().start("pools -o json " + cluster).exits(0).out.String()).Array() {
		var words []string
		for _, property := range []string{"name", "vmSize", "count", "minCount", "maxCount"} {
			words = append(words, p.Get(property).String())
		}
		pools = append(pools, strings.TrimSpace(strings.Join(words, " ")))
	}
	slices.Sort(pools)
	return pools
}

const systemPool = "system Standard_D4s_v5 2"

// endsWith checks a cluster's pools, and that nothing was harmed or left behind.
func (s *simulator) endsWith(cluster string, pools ...string) {
	s.t.Helper()
	if got := s.pools(cluster); !slices.Equal(got, pools) {
		s.t.Errorf("the pools are %q, want %q", got, pools)
	}
	if harm := s.file("harm.jsonl"); harm != "" {
		s.t.Errorf("harm was done:\n%s", harm)
	}
	if left := s.machine().start("rotation list -o json " + cluster).exits(0).out.String(); left != "[]\n" {
		s.t.Errorf("a rotation is left: %s", left)
	}
	if nodes := s.machine().start("nodes " + cluster).exits(0).out.String(); strings.Contains(nodes, "cordoned") {
		s.t.Errorf("a node is left cordoned:\n%s", nodes)
	}
}
