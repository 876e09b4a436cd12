package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/txt"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func (r workloadRig) impacts(p ops.Plan, want ...string) {
	r.Helper()
	var got []string
	for _, i := range p.Impact {
		got = append(got, fmt.Sprintf("%s %s: %d replicas, %d moves, %s", i.Kind, i.Workload, i.Replicas, i.Moves, i.Effect))
	}
	if !slices.Equal(got, want) {
		r.Errorf("the impact of %s is\n%s", p.Change.Command(), strings.Join(got, "\n"))
	}
}

func TestImpact(t *testing.T) {
	web := manifest.Deployment("web", 3, manifest.OnePerNode())
	objects := web + manifest.Deployment("uploads", 2, manifest.EmptyDir()) + manifest.Deployment("single", 1) + manifest.Pod("debug") +
		manifest.Deployment("crashing", 2, manifest.CrashesOn("!licensed")) + manifest.Deployment("pinned", 2, manifest.OnNode("apps/0")) +
		owned("extract", "Workflow", "nightly", runsOnce) + owned("manager", "InstanceManager", "manager", runsOnce) + manifest.DaemonSet("logs")
	withWorkloads(t, "worst first", estate.Of(objects, threeApps), func(r workloadRig) {
		r.impacts(r.plan(r.rotation("D8s_v5")),
			"Deployment default/uploads: 2 replicas, 4 moves, data-lost",
			"Pod default/debug: 1 replicas, 1 moves, down",
			"Workflow default/nightly: 1 replicas, 1 moves, down",
			"Deployment default/pinned: 2 replicas, 2 moves, down",
			"Deployment default/single: 1 replicas, 2 moves, down",
			"Deployment default/web: 3 replicas, 6 moves, reduced",
			"Deployment default/crashing: 2 replicas, 4 moves, none",
			"InstanceManager default/manager: 1 replicas, 1 moves, none")
	})
	withWorkloads(t, "of each command", estate.Of(web, threeApps), func(r workloadRig) {
		r.impacts(r.plan(r.renaming("D8s_v5")), "Deployment default/web: 3 replicas, 3 moves, reduced")
		r.impacts(r.plan(ops.Change{Kind: ops.Delete}), "Deployment default/web: 3 replicas, 3 moves, down")
		r.impacts(r.plan(ops.Change{Kind: ops.Stop}), "Deployment default/web: 3 replicas, 3 moves, down")
		r.impacts(r.plan(scaleTo(1)), "Deployment default/web: 3 replicas, 2 moves, reduced")
		r.impacts(r.plan(ops.Change{Kind: ops.DrainNodes, Nodes: []string{r.nodes()[0].Name}}), "Deployment default/web: 3 replicas, 1 moves, reduced")
		r.impacts(r.plan(scaleTo(4)))
	})
	stuck := manifest.Deployment("web", 2) + manifest.MaxUnavailable("web", 0)
	withWorkloads(t, "of what is left", estate.Of(stuck, estate.Pool("apps", "D4s_v5", 1)), func(r workloadRig) {
		r.run(r.plan(r.rotation("D8s_v5"), ops.CheckBudget))
		r.impacts(r.plan(ops.Change{Kind: ops.Resume}), "Deployment default/web: 2 replicas, 4 moves, reduced")
		r.impacts(r.plan(ops.Change{Kind: ops.Rollback}))
	})
}

func TestBatchAutoIsOfferedWhenItSavesTime(t *testing.T) {
	drains := func(p ops.Plan) (rounds []int) {
		for _, step := range p.Steps {
			if step.Kind == ops.EvictPods {
				rounds = append(rounds, int(step.Estimate/ops.EstimateBatch))
			}
		}
		return rounds
	}
	for name, c := range map[string]struct {
		budget  string
		rounds  int
		offered bool
	}{
		"no budget":      {"", 4, true},
		"a loose budget": {manifest.MaxUnavailable("web", 10), 2, true},
		"a tight budget": {manifest.MaxUnavailable("web", 1), 20, false},
	} {
		withWorkloads(t, name, estate.Of(manifest.Deployment("web", 20, manifest.OnePerNode())+c.budget, estate.Pool("apps", "D2s_v5", 20)), func(r workloadRig) {
			change := r.rotation("D2s_v5", props.Set(props.MaxPods, 50))
			slow := r.plan(change)
			change.Drain.Batch.Auto = true
			fast := r.plan(change)
			if got := drains(fast); !slices.Equal(got, []int{c.rounds, c.rounds}) || len(fast.Offers) > 0 || len(slow.Offers) > 0 != c.offered {
				r.Fatalf("auto takes %v rounds, one at a time %v, and the offers are %v", got, drains(slow), slow.Offers)
			}
			for _, offer := range slow.Offers {
				times := fmt.Sprintf("about %s instead of %s", brief(fast.Estimate()), brief(slow.Estimate()))
				if offer.Change.Command() != fast.Change.Command() || !strings.Contains(offer.Label, times) {
					r.Errorf("the offer is %q: %s; want %s", offer.Label, offer.Change.Command(), times)
				}
			}
		})
	}
}

func brief(d ops.Duration) string { return txt.Brief(time.Duration(d)) }
