package plan_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/engine"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/link"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

// workloadRig plans changes to the last pool of a simulated cluster, and runs them to see whether the plan was right.
type workloadRig struct {
	*testing.T
	world  *simtest.World
	engine *engine.Engine
	pool   string
}

func withWorkloads(t *testing.T, name string, cluster estate.Cluster, test func(workloadRig)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			world := simtest.Run(t, estate.Scenario(sim.Settings{Settings: arm.Settings{GPUsReady: 6 * time.Minute}}, cluster))
			test(workloadRig{t, world, wiretest.Engine(t, world), cluster.Pools[len(cluster.Pools)-1]["name"].(string)})
		})
	})
}

func (r workloadRig) rotation(size string, edits ...props.Edit) ops.Change {
	return ops.Change{Kind: ops.Rotate, Edits: append(edits, props.Set(props.VMSize, "Standard_"+size))}
}

func (r workloadRig) renaming(size string, edits ...props.Edit) ops.Change {
	change := r.rotation(size, edits...)
	change.NewName = "next"
	return change
}

func (r workloadRig) plan(change ops.Change, accept ...ops.Check) ops.Plan {
	r.Helper()
	time.Sleep(time.Second) // for the watch to catch up
	change.Cluster = ops.ClusterID{Subscription: estate.Subscription, Group: estate.Group, Name: estate.Name}
	change.Pool = r.pool
	for _, check := range accept {
		change.Accept = change.Accept.With(check.ForAll())
	}
	p, err := r.engine.Plan(r.Context(), change, func(ops.Plan) {})
	if err != nil {
		r.Fatal(err)
	}
	wellFormed(r.T, p)
	return p
}

// finds returns the finding whose message and fix hold all the words.
func (r workloadRig) finds(p ops.Plan, check ops.Check, severity ops.Severity, words ...string) ops.Finding {
	r.Helper()
	for _, f := range p.Findings {
		lacks := func(word string) bool { return !strings.Contains(f.Message+" "+f.Fix, word) }
		if f.Check == check && f.Severity == severity && f.Fix != "" && !slices.ContainsFunc(words, lacks) {
			return f
		}
	}
	r.Fatalf("no %s of %s says %q among %+v", severity, check, words, p.Findings)
	return ops.Finding{}
}

func (r workloadRig) names(f ops.Finding, objects ...string) {
	r.Helper()
	if !slices.Equal(f.Objects, objects) {
		r.Errorf("%q is about %v, want %v", f.Message, f.Objects, objects)
	}
}

func (r workloadRig) asks(f ops.Finding, consents ...ops.Consent) {
	r.Helper()
	if !slices.Equal(f.Accept, consents) {
		r.Errorf("%q asks for %v, want %v", f.Message, f.Accept, consents)
	}
}

func objectsOf(p ops.Plan, check ops.Check) (objects []string) {
	for _, f := range p.Findings {
		if f.Check == check {
			objects = append(objects, f.Objects...)
		}
	}
	slices.Sort(objects)
	return objects
}

func scaleTo(count int) ops.Change {
	return ops.Change{Kind: ops.Scale, Edits: props.Edits{props.Set(props.Count, count)}}
}

func drainingTo(count int) ops.Change {
	change := scaleTo(count)
	change.DrainFirst = true
	return change
}

func (r workloadRig) passes(p ops.Plan, checks ...ops.Check) {
	r.Helper()
	for _, check := range checks {
		if !slices.Contains(p.Passed, check) {
			r.Fatalf("%s has not passed: %+v", check, p.Findings)
		}
	}
}

func (r workloadRig) run(p ops.Plan) ops.Run {
	r.Helper()
	id, err := r.engine.Apply(r.Context(), approval.Of(p, ""))
	if err != nil {
		r.Fatal(err)
	}
	return r.engine.Follow(id, func(ops.Event) {})
}

// succeeds runs a plan, and wants every pod to be on a node afterwards.
func (r workloadRig) succeeds(p ops.Plan) {
	r.Helper()
	if run := r.run(p); run.State != ops.RunDone {
		r.Fatalf("the run is %s: %s %v", run.State, run.Outcome, run.Err)
	}
	if pending := r.pending(); len(pending) > 0 {
		r.Fatalf("pods are Pending: %v", pending)
	}
	r.world.AssertNoHarm()
}

// strands forces a change, and wants it to stop with a pod Pending.
func (r workloadRig) strands(change ops.Change, pod string) {
	r.Helper()
	run := r.run(r.plan(change, ops.CheckPodFit))
	if run.State == ops.RunDone {
		r.Errorf("the forced run succeeded: %s", run.Outcome)
	}
	r.leavesPending(pod)
}

func (r workloadRig) leavesPending(pod string) {
	r.Helper()
	if pending := r.pending(); !slices.ContainsFunc(pending, func(name string) bool { return strings.HasPrefix(name, pod) }) {
		r.Errorf("no pod %s is Pending, only %v", pod, pending)
	}
}

func (r workloadRig) pending() (names []string) {
	time.Sleep(time.Minute)
	for _, p := range r.world.Main().Kube().Pods() {
		if p.Spec.NodeName == "" {
			names = append(names, p.Name)
		}
	}
	return names
}

func (r workloadRig) nodes() []*corev1.Node {
	return slices.DeleteFunc(r.world.Main().Kube().Nodes(), func(n *corev1.Node) bool { return n.Labels[link.PoolLabel] != r.pool })
}
