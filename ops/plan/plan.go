// Package plan turns a change and what was observed into its preview: diffs, steps and findings. It does no I/O.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// draft is what an operation builds its plan on.
type draft struct {
	subject
	op *Operation
	// lookup are the misses of the search for the nodes that the change names.
	lookup facts.Misses
}

// Make plans a change. A source that is still loading leaves its checks Pending.
func Make(change ops.Change, set *facts.Set) (ops.Plan, error) {
	cluster := set.Cluster
	if err := Validate(change, cluster); err != nil {
		return ops.Plan{}, err
	}
	change.Cluster, change.Pool = cluster.ID, strings.ToLower(change.Pool)
	op := OperationOf(change.Kind)
	d := &draft{op: op, subject: subject{change: change, effects: op.Effects, facts: set, cluster: cluster, states: [][]ops.Pool{cluster.Pools}}}
	d.withoutKube = change.Drain.None || !slices.Contains(op.Needs, facts.AnySource(facts.Kubernetes))
	for _, source := range op.Needs {
		if source != facts.Kubernetes || !d.withoutKube {
			source.Ask(set)
		}
	}
	if op.Target == Nodes {
		if err := d.findNodes(); err != nil {
			return ops.Plan{}, err
		}
	}
	if pool, exists := cluster.Pool(d.change.Pool); exists {
		d.from, d.to = &pool, &pool
	}
	d.plan = ops.Plan{
		Change: d.change, Title: op.Title + " " + d.change.Pool, SubscriptionName: cluster.SubscriptionName,
		Diffs: []props.Diff{}, Steps: []ops.Step{}, Findings: []ops.Finding{}, Passed: []ops.Check{}, Impact: []ops.Impact{},
	}
	if op.Target == Nodes {
		d.plan.Title = op.Title + " " + txt.Enumerate(d.change.Nodes, 2)
	}
	d.build()
	d.narrowOffers()
	d.plan.From, d.plan.To = d.from, d.to
	d.measure()
	return d.plan, nil
}

func (d *draft) build() {
	if obstacle := d.op.obstacle(d.cluster, d.change.Pool); obstacle != nil {
		d.refuse(checkState, blocker(obstacle.Fix, "%s", obstacle.Message), d.unblockingOffers()...)
		return
	}
	if reason := d.op.whyNeedless(d.cluster, d.change.Pool); reason != "" {
		d.note("Nothing to do: %s.", reason)
		// Whoever wants to resume may be looking at a rotation of Terraform's.
		if d.op.Target == UnfinishedRotation && len(Leftovers(d.cluster, d.change.Pool)) > 0 {
			d.runAlone(checkLeftover)
		}
		return
	}
	if d.op.Target == Nodes && !d.nodesFound() {
		return
	}
	if d.op.build(d); len(d.plan.Steps) == 0 {
		return
	}
	if d.op.reverse != nil {
		d.plan.WayBack = d.op.reverse(d)
	}
	d.assess(d.op.Checks)
}

// unblockingOffers are the changes that would take an obstacle away.
func (d *draft) unblockingOffers() []ops.Offer {
	if d.cluster.Stopped || d.op.Target == UnfinishedRotation {
		return nil
	}
	if r, found := d.cluster.RotationOf(d.change.Pool); found {
		return []ops.Offer{{Label: "Resume the " + r.Goal.Noun(), Change: ops.Change{Kind: ops.Resume, Cluster: d.cluster.ID, Pool: r.Pool}}}
	}
	if d.from != nil && d.from.Stopped && !d.from.State.Busy() {
		return []ops.Offer{d.offerOther(ops.Start, "Start "+d.from.Name)}
	}
	return nil
}

func (d *draft) step(step ops.Step, format string, args ...any) {
	step.Pool, step.Title = d.change.Pool, fmt.Sprintf(format, args...)
	step.Key = fmt.Sprintf("%s-%d:%s", step.Kind, len(d.plan.Steps), step.Pool)
	d.plan.Steps = append(d.plan.Steps, step)
}

// setResultingPool makes the pool the outcome of a change that takes no detour.
func (d *draft) setResultingPool(pool ops.Pool) {
	d.to = &pool
	d.states = append(d.states, withPool(d.cluster.Pools, pool))
	before := props.Spec("{}")
	if d.from != nil {
		before = d.from.Spec
	}
	d.plan.Diffs = append(d.plan.Diffs, props.Diffs(before, pool.Spec)...)
}

// awaitNodes is left out when Kubernetes cannot be read, as the change itself needs Azure alone.
func (d *draft) awaitNodes() {
	if d.kubeReading().Err == nil {
		d.step(ops.Step{Kind: ops.AwaitNodes, Estimate: ops.EstimateReady}, "Wait for the nodes of %s to be Ready", d.change.Pool)
	}
}

// narrowOffers has an offer that repeats this change name what a bare consent covers now, and leave out what a
// rotation has stored.
func (d *draft) narrowOffers() {
	named := d.plan.NamedConsents()
	narrow := func(offers []ops.Offer) {
		for i := range offers {
			change := &offers[i].Change
			if len(change.Accept) > 0 {
				change.Accept = named
			}
			if change.Kind == d.change.Kind && d.op.Target == UnfinishedRotation {
				change.Drain = d.plan.Change.Drain
			}
		}
	}
	narrow(d.plan.Offers)
	for _, f := range d.plan.Findings {
		narrow(f.Offers)
	}
}

func (d *draft) noteCapacity() {
	d.note("Quota is not capacity: whether Azure has the machines shows only when they are asked for.")
}
