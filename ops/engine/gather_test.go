package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops/diagnose"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
)

func TestADiagnosisTakesThreeRoundTripsOnceTheClusterIsOpen(t *testing.T) {
	const roundTrip = 100 * time.Millisecond
	settings := sim.Settings{Latency: roundTrip, Settings: arm.Settings{Unjoined: []arm.Unjoined{{Pool: "apps", Machines: 1}}}}
	pools := []estate.Props{threeApps.With(estate.Autoscaled(1, 3))}
	for i := range 20 {
		pools = append(pools, estate.Pool(fmt.Sprint("p", i), "D2s_v5", 1))
	}
	inWorld(t, settings, oneCluster("", pools...), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		e.Watch(t.Context())
		e.Focus(mainCluster)
		time.Sleep(3 * time.Second)
		for _, pool := range []string{"APPS", ""} {
			w.ForgetRequests()
			began := time.Now()
			var partial []time.Duration
			d, err := e.Diagnose(t.Context(), mainCluster, pool, func(diagnose.Diagnosis) { partial = append(partial, time.Since(began)) })
			if err != nil || len(d.Gaps)+len(d.Pending) > 0 || time.Since(began) > 3*roundTrip || partial[0] > roundTrip {
				t.Errorf("after %s, with parts after %v: %+v, %v", time.Since(began), partial, d, err)
			}
			if all, suspect := w.Calls(http.MethodGet, "/machines"), w.Calls(http.MethodGet, "/apps/machines"); len(suspect) == 0 || len(all) > len(suspect) {
				t.Errorf("%d lists of machines, %d of them of the pool that lacks a node", len(all), len(suspect))
			}
		}
	})
}

func TestADiagnosisSaysWhatItCouldNotRead(t *testing.T) {
	settings := sim.Settings{
		Settings: arm.Settings{Unreachable: []string{estate.Name}},
		Faults:   []sim.Fault{{Path: "Microsoft.Insights", Status: http.StatusForbidden}},
	}
	inWorld(t, settings, oneCluster("", threeApps.With(estate.InState("Failed"))), func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		d, err := e.Diagnose(t.Context(), mainCluster, "apps", nil)
		if err != nil || len(d.Causes) == 0 || len(d.Gaps) != 2 || d.Gaps[0].Source != "Kubernetes" || d.Gaps[1].Source != "activity log" {
			t.Errorf("got %+v, %v", d, err)
		}
		_, err = e.Diagnose(t.Context(), mainCluster, "aps", nil)
		wantError(t, err, errs.Invalid, "Did you mean apps?")
	})
}

func TestEverySourceHasAReader(t *testing.T) {
	inWorld(t, sim.Settings{}, oneCluster("", threeApps), func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		cluster, _ := e.Find(t.Context(), estate.Name)
		for _, source := range facts.Sources {
			if err := e.Gatherer().ReadAny(t.Context(), source, facts.Request{Cluster: cluster, Key: "apps"}).Err; err != nil && strings.Contains(err.Message, "no reader") {
				t.Error(err)
			}
		}
	})
}
