package azure

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

var (
	_ engine.Azure = (*Client)(nil)
)

const (
	armHost     = "https://management.azure.com"
	loginHost   = "https://login.test"
	loginSecret = "the-client-secret"
	statusURL   = armHost + "/subscriptions/s/providers/Microsoft.ContainerService/locations/r/operations/op-1?api-version=2025-03-01&c=a%2Bb&t=1"
)

var (
	testCluster = ops.ClusterID{Subscription: "s", Group: "g", Name: "c"}
	testPool    = ops.NewPool(testCluster, "apps", `{"count":3}`)
)

// reply is one canned answer. The simulator plays Azure; these are for what it never says, and for recordings.
type reply struct {
	status  int
	body    string
	headers []string // name, value, ...
	err     error
}

func ok(body string) reply { return reply{status: http.StatusOK, body: body} }

func started(status int, body string) reply {
	return reply{status: status, body: body, headers: []string{"Azure-AsyncOperation", statusURL, "x-ms-request-id", "req-1"}}
}

type sent struct {
	*http.Request
	body string
	at   time.Time
}

// script is a transport that answers ARM's requests in order, repeating the last reply, and plays the login.
type script struct {
	mu      sync.Mutex
	replies []reply
	sent    []sent
	logins  int
	refusal *reply // of the login
}

func jwt(tenant string, serial int) string {
	claims := fmt.Appendf(nil, `{"tid":%q,"uti":"%d"}`, tenant, serial)
	return "eyJhbGciOiJub25lIn0." + base64.RawURLEncoding.EncodeToString(claims) + ".c2ln"
}

func (s *script) RoundTrip(req *http.Request) (*http.Response, error) {
	r := s.answer(req)
	if r.err != nil {
		return nil, r.err
	}
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	for i := 0; i < len(r.headers); i += 2 {
		w.Header().Set(r.headers[i], r.headers[i+1])
	}
	w.WriteHeader(r.status)
	w.Body.WriteString(r.body)
	resp := w.Result()
	resp.Request = req
	return resp, nil
}

func (s *script) answer(req *http.Request) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch address := req.URL.String(); {
	case strings.HasPrefix(address, loginHost) && req.Method == http.MethodGet:
		return ok(fmt.Sprintf(`{"issuer":"%[1]s/t/v2.0","authorization_endpoint":"%[1]s/t/authorize","token_endpoint":"%[1]s/t/token"}`, loginHost))
	case strings.HasPrefix(address, loginHost):
		if s.logins++; s.refusal != nil {
			return *s.refusal
		}
		return ok(fmt.Sprintf(`{"token_type":"Bearer","expires_in":3600,"access_token":%q}`, jwt("t", s.logins)))
	}
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body)
	}
	s.sent = append(s.sent, sent{req.Clone(req.Context()), string(body), time.Now()})
	return s.replies[min(len(s.sent), len(s.replies))-1]
}

func play(t testing.TB, replies ...reply) (*Client, *script) {
	t.Helper()
	s := &script{replies: replies}
	c, err := New(Options{Endpoint: armHost, Transport: s, Login: &Login{Authority: loginHost, Tenant: "t", ClientID: "app", Secret: loginSecret}})
	must(t, err)
	return c, s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks the kind, and that the text is one clean line with each of the parts.
func wantError(t *testing.T, err error, kind errs.Kind, parts ...string) {
	t.Helper()
	if !errs.Is(err, kind) {
		t.Fatalf("got %#v, want kind %d", err, kind)
	}
	text := err.Error()
	if text != txt.Clean(text) || strings.Contains(text, "eyJ") || strings.Contains(text, loginSecret) {
		t.Errorf("unsafe text: %q", text)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
