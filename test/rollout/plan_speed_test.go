package rollout_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/sim"
	"akspool/sim/estate"
)

// TestPlanningInSimulatedTime has Azure's request limits turned on. AKS hands a subscription 60 credentials at once and then
// one a second, which no way of reading the pods of 100 clusters can avoid.
func TestPlanningInSimulatedTime(t *testing.T) {
	undrained := toDsv5
	undrained.Change.Drain.None = true
	upgrade := rollout.Request{Change: ops.Change{Kind: ops.Upgrade, Edits: props.Edits{props.Set(props.Version, estate.Version)}}, Select: "size:Dv3"}
	for _, c := range []struct {
		name          string
		subscriptions int
		request       rollout.Request
		within        time.Duration
	}{
		{"rotate in ten subscriptions", 10, toDsv5, 10 * time.Second},
		{"upgrade in two subscriptions", 2, upgrade, 10 * time.Second},
		{"rotate in one subscription", 1, toDsv5, 50 * time.Second},
		{"rotate in one subscription without Kubernetes", 1, undrained, 10 * time.Second},
	} {
		clusters := make([]estate.Cluster, 100)
		for i := range clusters {
			clusters[i] = shop(fmt.Sprintf("aks-%03d", i), estate.Pool("apps", "D4s_v3", 2, estate.Props{"orchestratorVersion": "1.32"}))
			clusters[i].Subscription = fmt.Sprintf("%08d%s", i%c.subscriptions, estate.Subscription[8:])
		}
		settings := withQuota("", 10_000)
		settings.Quotas, settings.Latency = append(settings.Quotas, withQuota("cores", 10_000).Quotas...), 100*time.Millisecond
		t.Run(c.name, func(t *testing.T) {
			planning(t, settings, clusters, func(p planner) {
				began := time.Now()
				made := p.passes(c.request)
				took, toARM := time.Since(began), seq.Filter(p.world.Requests(), func(r sim.Request) bool { return r.API == sim.ARM })
				throttled := seq.Count(toARM, func(r sim.Request) bool { return r.Status == http.StatusTooManyRequests })
				unchecked := seq.Count(made.Members, func(m rollout.Member) bool {
					return !m.Shown.Cost.To.Known || seq.Count(m.Shown.Findings, func(f ops.Finding) bool { return f.Severity == ops.Unknown }) > 0
				})
				p.t.Logf("%s, %d requests to Azure", took.Round(100*time.Millisecond), len(toARM))
				if took > c.within || throttled > 0 || unchecked > 0 || len(made.Members) != len(clusters) {
					p.t.Errorf("%d pools took %s, with %d requests throttled and %d pools not fully checked", len(made.Members), took, throttled, unchecked)
				}
			})
		})
	}
}
