package controlplane

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Guard registers a validating webhook on loopback for the evictions and deletions of a namespace's pods. It denies
// a request for which judge returns a status. The API server takes a moment to begin asking it.
func (p *Plane) Guard(namespace string, judge func(*admissionv1.AdmissionRequest) *metav1.Status) {
	p.t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		denial := judge(review.Request)
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: denial == nil, Result: denial}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review) // Without an answer, the API server refuses the request.
	}))
	p.t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	p.Apply(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: %[1]s.guard.example
    clientConfig: {url: %[2]q, caBundle: %[3]q}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/eviction], operations: [CREATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
`, namespace, server.URL, base64.StdEncoding.EncodeToString(authority)))
}
