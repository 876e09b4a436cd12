package azure

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

func TestAClaimsChallengeGivesTheSignInThatMeetsIt(t *testing.T) {
	const claims = "Y2xhaW1z+/8="
	client, _ := play(t, reply{
		status: http.StatusUnauthorized, body: `{"error":{"code":"RequestDisallowedByAzure","message":"Authenticate with MFA."}}`,
		headers: []string{"WWW-Authenticate", `Bearer realm="", error="insufficient_claims", claims="` + claims + `"`},
	})
	_, err := client.UpdatePool(t.Context(), testPool)
	wantError(t, err, errs.Transient, "token")
	_, err = client.UpdatePool(t.Context(), testPool)
	wantError(t, err, errs.SignIn, "`az login --claims-challenge "+claims+"`")
}

func TestRefusalsAreOneSentenceWithKindAndFix(t *testing.T) {
	for _, c := range []struct {
		name   string
		status int
		body   string
		kind   errs.Kind
		says   string
	}{
		{"quota", 400, `{"code":"ErrCode_InsufficientVCPUQuota","message":"requested 24, remaining 6"}`, errs.Remote, "more vCPU quota"},
		{"quota as a conflict", 409, `{"code":"OperationNotAllowed","message":"exceeding approved Total Regional Cores quota"}`, errs.Remote, "more vCPU quota"},
		{"cause in the details", 400, `{"error":{"code":"Bad","message":"Failed.","details":[{"code":"SubnetIsFull","message":"no room"}]}}`, errs.Remote, "Failed. SubnetIsFull: no room"},
		{"busy", 409, `{"code":"OperationNotAllowed","message":"there's an in progress stop operation"}`, errs.Conflict, "Wait for"},
		{"racing", 409, `{"code":"EtagMismatch","message":"Another operation"}`, errs.Conflict, "Wait for"},
		{"stopped", 409, `{"code":"OperationNotAllowed","message":"the cluster is Stopped"}`, errs.Remote, "az aks start"},
		{"locked", 409, `{"error":{"code":"ScopeLocked","message":"locked"}}`, errs.Remote, "lock"},
		{"provider not registered", 409, `{"error":{"code":"MissingSubscriptionRegistration","message":"namespace 'Microsoft.ContainerService'"}}`, errs.Remote, "az provider register"},
		{"changed", 412, `{"code":"PreConditionFailed","message":"no match"}`, errs.Conflict, "Plan the change again"},
		{"policy", 403, `{"error":{"code":"RequestDisallowedByPolicy","message":"no"}}`, errs.Remote, "policy"},
		{"expired", 401, `{"error":{"code":"ExpiredAuthenticationToken","message":"old"}}`, errs.Transient, "a new token"},
		{"other tenant", 401, `{"error":{"code":"InvalidAuthenticationTokenTenant","message":"wrong issuer"}}`, errs.Forbidden, "--tenant"},
		{"proxy's page", 503, "<html>\x1b[2Jdown</html>", errs.Transient, "503 Service Unavailable"},
		{"redirect", 307, "", errs.Remote, "307"},
		{"escapes", 400, `{"code":"A\u001b[1m","message":"one\ntwo\u001b]0;x\u0007"}`, errs.Remote, "one two"},
		{"quoted token", 400, `{"code":"Bad","message":"header was Bearer ` + jwt("t", 1) + `"}`, errs.Remote, "[token]"},
		{"every size", 400, `{"code":"BadRequest","message":"not allowed in your subscription ` + strings.Repeat("size,", 900) + `"}`, errs.Remote, "… (BadRequest"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, s := play(t, reply{status: c.status, body: c.body, headers: []string{"x-ms-request-id", "req-7", "Location", "https://elsewhere.test/"}})
				_, err := client.UpdatePool(t.Context(), testPool)
				wantError(t, err, c.kind, c.says, "request req-7")
				if writes := seq.Count(s.sent, func(r sent) bool { return r.Method == http.MethodPut }); writes != 1 {
					t.Errorf("the write was sent %d times", writes)
				}
			})
		})
	}
}

func TestNoReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := play(t, reply{err: errors.New("connection reset")})
		_, err := client.Pools(t.Context(), testCluster)
		wantError(t, err, errs.Transient, "did not answer: connection reset", "HTTPS_PROXY")

		client, s := play(t, reply{err: &tls.CertificateVerificationError{Err: x509.UnknownAuthorityError{}}})
		_, err = client.Pools(t.Context(), testCluster)
		wantError(t, err, errs.Remote, "SSL_CERT_FILE")
		if len(s.sent) != 1 {
			t.Errorf("an untrusted certificate was tried %d times", len(s.sent))
		}

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err = client.Pools(ctx, testCluster); !errors.Is(err, context.Canceled) {
			t.Errorf("a canceled read gives %v", err)
		}
	})
}

func TestAReplyThatIsNotJSONIsNotAnEmptyList(t *testing.T) {
	for _, body := range []string{"<html>Sign in to the guest network</html>", `{"value":[{"name":"a"`, ""} {
		client, _ := play(t, ok(body))
		_, err := client.Machines(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: "apps"})
		wantError(t, err, errs.Transient, "not JSON")
	}
}

func throttled(wait string) reply {
	return reply{status: http.StatusTooManyRequests, body: `{"code":"Throttled","message":"limit"}`, headers: []string{"Retry-After", wait}}
}

func TestAThrottledCallIsNotRepeatedEarlyByAnyone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, s := play(t, throttled("30"), ok(`{"value":[]}`))
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		for range 2 {
			_, err := client.Pools(impatient, testCluster)
			wantError(t, err, errs.Transient, "Throttled", "30s")
		}
		_, err := client.Pools(t.Context(), testCluster)
		must(t, err)
		if gap := s.sent[1].at.Sub(s.sent[0].at); gap != 30*time.Second {
			t.Errorf("repeated after %s", gap)
		}
	})
}

func TestALongRetryAfterIsLeftToTheCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, s := play(t, throttled(time.Now().Add(5*time.Minute).UTC().Format(http.TimeFormat)), ok(`{"value":[]}`))
		for _, left := range []time.Duration{5 * time.Minute, 3 * time.Minute} {
			_, err := client.Pools(t.Context(), testCluster)
			wantError(t, err, errs.Transient, "Throttled", left.String())
			if got := errs.From(err).RetryAfter; got != left || len(s.sent) != 1 {
				t.Errorf("RetryAfter %s after %d requests, want %s after 1", got, len(s.sent), left)
			}
			time.Sleep(2 * time.Minute)
		}
		_, err := client.Machines(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: "apps"})
		must(t, err)
	})
}
