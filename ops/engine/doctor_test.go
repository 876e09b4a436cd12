package engine_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/doctor"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
)

// wantGaps compares the probes that are not healthy, as "subject: check: health", and returns them.
func wantGaps(t *testing.T, e *engine.Engine, reference string, want ...string) []doctor.Probe {
	t.Helper()
	probes, err := e.Doctor(t.Context(), reference)
	if err != nil || len(probes) == 0 {
		t.Fatalf("got %v, %v", probes, err)
	}
	gaps := slices.DeleteFunc(probes, func(p doctor.Probe) bool { return p.Health == doctor.Healthy })
	var got []string
	for _, p := range gaps {
		got = append(got, fmt.Sprintf("%s: %s: %s", p.Subject, p.Check, p.Health))
		if p.Detail == "" || p.Fix == "" || p.Costs == "" && p.Health != doctor.Unproven {
			t.Errorf("this gap is not explained: %+v", p)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s\n%+v", diff, gaps)
	}
	return gaps
}

func roleOf(keep func(facts.Right) bool) sim.Settings {
	var settings sim.Settings
	for _, right := range facts.Rights() {
		if keep(right) {
			settings.Actions = append(settings.Actions, right.Action)
		}
	}
	return settings
}

func TestTheDocumentedRoleIsEnoughToRotate(t *testing.T) {
	inWorld(t, roleOf(func(facts.Right) bool { return true }), oneCluster("", threeApps), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		wantGaps(t, e, "")
		change := toLarger
		change.Drain.Surge = 1
		run, err := e.Apply(t.Context(), approval.Of(planned(t, e, change), ""))
		if err != nil || e.Follow(run, nil).State != ops.RunDone {
			t.Errorf("the rotation failed: %v", err)
		}
		for _, r := range w.Requests() {
			if r.Status == http.StatusForbidden {
				t.Errorf("%s %s was forbidden", r.Method, r.Path)
			}
		}
	})
}

func TestTheDoctorNamesEachMissingRightAndWhatItCosts(t *testing.T) {
	role := roleOf(func(r facts.Right) bool { return !r.Writes && !strings.HasSuffix(r.Action, "locations/usages/read") })
	inWorld(t, role, oneCluster(""), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		w.Main().Kube().Deny("patch", "nodes")
		gaps := wantGaps(t, e, estate.Name, "rg-main/aks-main: Azure rights to change: limited", "rg-main/aks-main: quota: limited",
			"rg-main/aks-main: Kubernetes rights to drain: limited")
		for i, part := range []string{"agentPools/delete.*rotating", "quota check.*locations/usages/read", "patch nodes.*--no-drain"} {
			before, after, _ := strings.Cut(part, ".*")
			if text := fmt.Sprint(gaps[i]); !strings.Contains(text, before) || !strings.Contains(text, after) {
				t.Errorf("%q is not in %s", part, text)
			}
		}
	})
}

func TestTheDoctorGoesPastWhatItCannotReach(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{Unreachable: []string{"far"}, Subscriptions: []arm.Subscription{
		{ID: nthSubscription(1), Name: "closed", Forbidden: true}, {ID: nthSubscription(2), Name: "old", Disabled: true},
	}}}
	inWorld(t, settings, []estate.Cluster{clusterIn(0, "rg", "far"), clusterIn(0, "rg", "near")}, func(t *testing.T, w *simtest.World, e *engine.Engine) {
		wantGaps(t, e, "", "closed: clusters: limited", "old: clusters: limited", "rg/far: Kubernetes API: limited")
		_, err := e.Doctor(t.Context(), "nera")
		wantError(t, err, errs.Invalid, "Did you mean near?")

		w.Login.Revoke()
		if gaps := wantGaps(t, e, "", "login: sign-in: failed"); !strings.Contains(gaps[0].Fix, "az login") {
			t.Errorf("got %+v", gaps[0])
		}
	})
}

func TestACheckUpOfAFleetIsNotThrottled(t *testing.T) {
	var clusters []estate.Cluster
	for i := range 27 {
		clusters = append(clusters, clusterIn(0, "rg", fmt.Sprint("aks", i)))
	}
	inWorld(t, sim.Settings{}, clusters, func(t *testing.T, w *simtest.World, e *engine.Engine) {
		wantGaps(t, e, "", "other clusters: rights: unknown")
		if slices.ContainsFunc(w.Requests(), func(r sim.Request) bool { return r.Status == http.StatusTooManyRequests }) {
			t.Error("a request was throttled")
		}
	})
}
