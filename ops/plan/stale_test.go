package plan_test

import (
	"errors"
	"slices"
	"testing"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// isStale wants the plan refused with no write, and returns the one that takes its place.
func (r workloadRig) isStale(shown ops.Plan) ops.Plan {
	r.Helper()
	r.pending()
	r.world.ForgetRequests()
	_, err := r.engine.Apply(r.Context(), approval.Of(shown, ""))
	stale, is := errors.AsType[*approval.Stale](err)
	if !is {
		r.Fatalf("the apply gives %v", err)
	}
	r.world.AssertNoWrites()
	return stale.Fresh
}

func TestAPlanGoesStale(t *testing.T) {
	cluster := estate.Of(manifest.Deployment("web", 3), threeApps)
	withWorkloads(t, "when another runner has used up its hold", cluster, func(r workloadRig) {
		change := r.renaming("D8s_v5")
		change.Drain.Hold = true
		id, err := r.engine.Apply(r.Context(), approval.Of(r.plan(change), ""))
		if err != nil {
			r.Fatal(err)
		}
		r.pending()
		r.engine.Pause(id)
		r.engine.Follow(id, nil)
		resume := ops.Change{Kind: ops.Resume}
		shown := r.plan(resume)
		if run := r.run(shown); run.State != ops.RunPaused {
			r.Fatalf("the run is %s", run.State)
		}
		r.succeeds(r.isStale(shown))
	})
	withWorkloads(t, "when a node that it picked is gone", cluster, func(r workloadRig) {
		shown := r.plan(drainingTo(1))
		r.succeeds(r.plan(ops.Change{Kind: ops.RemoveNodes, Nodes: shown.Change.Nodes[:1], Replace: true}))
		if fresh := r.isStale(shown); len(fresh.Change.Nodes) != 2 || slices.Contains(fresh.Change.Nodes, shown.Change.Nodes[0]) {
			r.Errorf("the new plan picks %v", fresh.Change.Nodes)
		}
	})
	withWorkloads(t, "when a pool that is to keep its count has another", cluster, func(r workloadRig) {
		shown := r.plan(ops.Change{Kind: ops.RemoveNodes, Nodes: []string{r.nodes()[0].Name}, Replace: true})
		r.succeeds(r.plan(scaleTo(5)))
		if fresh := r.isStale(shown); fresh.To.Count != 5 {
			r.Errorf("the new plan ends at %d nodes", fresh.To.Count)
		}
	})
	withWorkloads(t, "when Azure's pick could lose data that it did not name", cluster, func(r workloadRig) {
		shown := r.plan(scaleTo(2))
		r.world.Main().Apply(manifest.Deployment("ledger", 3, manifest.EmptyDir()))
		r.names(r.finds(r.isStale(shown), ops.CheckLocalData, ops.Warning), "default/ledger")
	})
}

func TestAScaleInKeepsToThePickThatWasShown(t *testing.T) {
	withWorkloads(t, "although another has become cheaper", estate.Of("", threeApps), func(r workloadRig) {
		shown := r.plan(drainingTo(2))
		picked := shown.Change.Nodes[0]
		r.world.Main().Apply(manifest.Pod("step", manifest.OnNode(picked), manifest.OwnedBy("Workflow", "nightly"), runsOnce))
		if other := r.plan(drainingTo(2)).Change.Nodes[0]; other == picked {
			r.Fatalf("%s is still the cheapest", picked)
		}
		if run := r.run(shown); run.State != ops.RunDone || !slices.Equal(run.Plan.Change.Nodes, shown.Change.Nodes) {
			r.Errorf("the run is %s, and took %v", run.State, run.Plan.Change.Nodes)
		}
	})
}
