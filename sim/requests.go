package sim

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// Request is a line of requests.jsonl.
type Request struct {
	Time   time.Time       `json:"time"`
	API    API             `json:"api"`
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Status int             `json:"status"`
	DryRun bool            `json:"dryRun,omitempty"` // Kubernetes only tries the request
	Body   json.RawMessage `json:"body,omitempty"`   // of a write, if it is JSON

	Header http.Header `json:"-"`
}

// Writes reports whether the request asks for a change. Some POSTs only read.
func (r Request) Writes() bool {
	for _, read := range []string{"/listclusterusercredential", "/microsoft.resourcegraph/resources", "/selfsubjectaccessreviews", "/checkpolicyrestrictions"} {
		if strings.HasSuffix(strings.ToLower(r.Path), read) {
			return false
		}
	}
	return r.API != Login && r.Method != http.MethodGet && !r.DryRun
}

// recorder reports a request as soon as its status is known, since a watch does not end.
type recorder struct {
	http.ResponseWriter
	request Request
	report  func(Request)
}

func newRecorder(w http.ResponseWriter, api API, r *http.Request, body []byte, report func(Request)) http.ResponseWriter {
	if report == nil {
		return w
	}
	request := Request{Time: time.Now(), API: api, Method: r.Method, Path: r.URL.Path, DryRun: api == Kube && r.URL.Query().Has("dryRun"), Header: r.Header}
	if request.Writes() && json.Valid(body) {
		request.Body = body
	}
	return &recorder{w, request, report}
}

func (r *recorder) WriteHeader(status int) {
	if r.request.Status == 0 {
		r.request.Status = status
		r.report(r.request)
		r.ResponseWriter.WriteHeader(status)
	}
}

func (r *recorder) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.ResponseWriter.Write(data)
}

func (r *recorder) Flush() {
	r.WriteHeader(http.StatusOK)
	_ = http.NewResponseController(r.ResponseWriter).Flush() // the caller may have gone
}

// discarded is the answer that nobody gets.
type discarded struct{}

func (discarded) Header() http.Header            { return http.Header{} }
func (discarded) WriteHeader(int)                {}
func (discarded) Write(data []byte) (int, error) { return len(data), nil }
