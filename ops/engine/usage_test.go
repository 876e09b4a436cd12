package engine_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/sim/simtest"
)

// twelveBusyNodes are more than Azure Monitor returns by default. Their pods request 24 cores.
var twelveBusyNodes = oneCluster(manifest.Deployment("shop/web", 24, manifest.Requests("1", "1Gi")), estate.Pool("apps", "D4s_v5", 12))

const daemonsMilliCPU = 30 // of each simulated node

func using(usage ...link.Usage) sim.Settings {
	return sim.Settings{Settings: arm.Settings{Usage: usage}}
}

func readOfApps[V any](t *testing.T, e *engine.Engine, source *facts.Source[V]) ops.Reading[V] {
	cluster, _ := e.Find(t.Context(), estate.Name)
	return gather.Read(t.Context(), e.Gatherer(), source, facts.Request{Cluster: cluster, Key: "apps"})
}

func TestThePastPeakIsTheSumOfEveryNodeThatRanThen(t *testing.T) {
	inWorld(t, using(link.Usage{CPU: 0.1, PeakCPU: 1.5, PeakNodes: 2}), twelveBusyNodes, func(t *testing.T, w *simtest.World, e *engine.Engine) {
		h := readOfApps(t, e, facts.UsageHistory).Value
		peak, _ := h.Peak(h.MilliCPU)
		if want := int64(14 * (3000 + daemonsMilliCPU)); peak.Value != want || time.Since(peak.At) != 12*time.Hour {
			t.Errorf("the peak is %+v, want %d twelve hours ago", peak, want)
		}
		if quiet := h.MilliCPU[len(h.MilliCPU)-1]; quiet > 3000 || slices.Max(h.Nodes) != 14 || slices.Min(h.Nodes) != 12 || h.Partial || h.Covered() != ops.UsagePeriod {
			t.Errorf("got %+v", h)
		}
		if calls := w.Calls(http.MethodGet, "/metrics"); len(calls) != 1 {
			t.Errorf("%d requests", len(calls))
		}
	})
}

func TestTheTimeBeforeAPoolReportedIsAGapAndNotZero(t *testing.T) {
	for covered, usage := range map[time.Duration]link.Usage{5 * time.Hour: {History: 5 * time.Hour}, 0: {NoHistory: true}} {
		inWorld(t, using(usage), twelveBusyNodes, func(t *testing.T, _ *simtest.World, e *engine.Engine) {
			reading := readOfApps(t, e, facts.UsageHistory)
			h := reading.Value
			if _, found := h.Peak(h.Memory); !reading.Known() || h.Covered() != covered || found != (covered > 0) || h.MilliCPU[0] != ops.Gap || slices.Contains(h.Memory, 0) {
				t.Errorf("want %s of history, got %+v", covered, reading)
			}
		})
	}
}

func TestMoreNodesThanAReplyHoldsAreReadInLongerSteps(t *testing.T) {
	inWorld(t, using(link.Usage{CPU: 0.5, PeakNodes: 75}), twelveBusyNodes, func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		h := readOfApps(t, e, facts.UsageHistory).Value
		if peak, _ := h.Peak(h.MilliCPU); h.Partial || h.Step != 6*time.Hour || peak.Value != 87*(1000+daemonsMilliCPU) {
			t.Errorf("got %+v", h)
		}
	})
}

func TestAnUnreadableHistoryNamesItsCure(t *testing.T) {
	for cure, settings := range map[string]sim.Settings{
		"Monitoring Reader":      {Settings: arm.Settings{NotActions: []string{"Microsoft.Insights/metrics/read"}}},
		"Register Azure Monitor": {Faults: []sim.Fault{{Path: "/metrics", Status: http.StatusForbidden, Code: "MissingSubscriptionRegistration"}}},
	} {
		inWorld(t, settings, twelveBusyNodes, func(t *testing.T, _ *simtest.World, e *engine.Engine) {
			wantError(t, readOfApps(t, e, facts.UsageHistory).Err, errs.Forbidden, cure)
		})
	}
}

func TestThePresentUseComesFromMetricsServer(t *testing.T) {
	inWorld(t, using(link.Usage{CPU: 0.9}, link.Usage{Workload: "shop/web", CPU: 0.25, Memory: 0.5}), twelveBusyNodes, func(t *testing.T, w *simtest.World, e *engine.Engine) {
		nodes := readOfApps(t, e, facts.Kubernetes).Value.NodesOf("apps")
		sample := readOfApps(t, e, facts.NodeUsage).Value
		if sum, complete := sample.OfNodes(nodes); !complete || sum.MilliCPU != 12*(500+daemonsMilliCPU) {
			t.Errorf("got %+v, %t", sum, complete)
		}
		if pod := readOfApps(t, e, facts.PodUsage).Value[nodes[0].Pods[0].String()]; pod.MilliCPU != 250 || pod.Memory != 512<<20 {
			t.Errorf("got %+v", pod)
		}
		delete(sample, nodes[0].Name)
		if _, complete := sample.OfNodes(nodes); complete {
			t.Error("eleven nodes pass for twelve")
		}
		w.Main().Kube().Deny("list", "nodes.metrics.k8s.io")
		wantError(t, readOfApps(t, e, facts.NodeUsage).Err, errs.Forbidden, "docs/rbac.yaml")
	})
	inWorld(t, using(link.Usage{NoMetricsServer: true}), twelveBusyNodes, func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		wantError(t, readOfApps(t, e, facts.NodeUsage).Err, errs.NotFound, "has no metrics-server")
	})
}
