package azure

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
)

func TestWritesAreConditional(t *testing.T) {
	client, s := play(t, started(http.StatusAccepted, ""))
	tagged, ctx := ops.NewPool(testCluster, "apps", `{"eTag":"e1","future":{"a":[1.0]}}`), t.Context()
	check := func(_ ops.AzureOperation, err error) { t.Helper(); must(t, err) }
	check(client.CreatePool(ctx, tagged))
	check(client.UpdatePool(ctx, tagged))
	check(client.UpdatePool(ctx, testPool))
	check(client.DeletePool(ctx, tagged))
	check(client.DeletePool(ctx, testPool))
	check(client.DeleteMachines(ctx, tagged, []string{"vm0"}))
	check(client.Abort(ctx, tagged))
	check(client.UpgradeImage(ctx, tagged, ""))
	var got []string
	for _, r := range s.sent {
		// The SDK spells these headers in lower case.
		got = append(got, fmt.Sprint(r.Method, strings.TrimPrefix(r.URL.Path, tagged.ID()), map[string][]string(r.Header)["if-match"],
			map[string][]string(r.Header)["if-none-match"], r.body))
	}
	same(t, got, []string{
		`PUT[] [*]{"properties":{"future":{"a":[1.0]}}}`,
		`PUT[e1] []{"properties":{"future":{"a":[1.0]}}}`,
		`PUT[*] []{"properties":{"count":3}}`,
		`DELETE[e1] []`,
		`DELETE[] []`,
		`POST/deleteMachines[] []{"machineNames":["vm0"]}`,
		`POST/abort[] []`,
		`POST/upgradeNodeImageVersion[] []`,
	})
}

func TestOnlyThreeWordsEndAnOperation(t *testing.T) {
	client, s := play(t, started(http.StatusOK, ""),
		reply{status: http.StatusOK, body: `{"status":"Completed","endTime":"2026-01-01T00:00:00Z"}`, headers: []string{"Retry-After", "7"}},
		ok(`{}`), ok(`{"status":"failed","error":{"code":"ZonalAllocationFailed","message":"Allocation failed."}}`))
	op, err := client.UpdatePool(t.Context(), testPool)
	must(t, err)
	for _, want := range []ops.OperationStatus{{State: "Completed", RetryAfter: 7 * time.Second}, {State: "InProgress"}} {
		status, err := op.Poll(t.Context())
		must(t, err)
		same(t, status, want)
	}
	status, err := op.Poll(t.Context())
	must(t, err)
	same(t, status.State, ops.Failed)
	wantError(t, status.Err, errs.Remote, "Allocation failed (ZonalAllocationFailed, operation op-1, request req-1)", "another size")
	same(t, s.sent[1].URL.String(), statusURL)
}

func TestOperationsWithoutAStatusDocument(t *testing.T) {
	client, _ := play(t, reply{status: http.StatusAccepted, headers: []string{"Location", statusURL}},
		reply{status: http.StatusAccepted}, reply{status: http.StatusNoContent}, reply{status: http.StatusNoContent}, ok(`{}`))
	for _, states := range [][]ops.State{{"InProgress", ops.Succeeded}, {ops.Succeeded}} {
		op, err := client.DeletePool(t.Context(), testPool)
		must(t, err)
		for _, want := range states {
			status, err := op.Poll(t.Context())
			must(t, err)
			same(t, status.State, want)
		}
	}
	op, err := client.UpdatePool(t.Context(), testPool)
	must(t, err)
	_, err = op.Poll(t.Context())
	wantError(t, err, errs.NotFound)
}
