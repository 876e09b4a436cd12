// Package plan turns a change and what was observed into its preview: diffs, steps and findings. It does no I/O.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// draft is a plan in the making.
type draft struct {
	subject
	plan ops.Plan
	// lookup are the misses of the search for the nodes that the change names.
	lookup facts.Misses
}

// builders fill in what is particular to each kind of change.
var builders = map[ops.ChangeKind]func(*draft){
	ops.Scale: (*draft).scale, ops.SetAutoscaler: (*draft).update, ops.Update: (*draft).update, ops.Add: (*draft).add,
	ops.Rotate: (*draft).rotate, ops.Delete: (*draft).delete, ops.ClearBackoff: (*draft).clearBackoff,
	ops.Resume: (*draft).continueRotation, ops.Rollback: (*draft).continueRotation, ops.Keep: (*draft).continueRotation,
	ops.Reconcile: (*draft).reconcile, ops.Settle: (*draft).settle, ops.Abort: (*draft).abort,
	ops.Stop: (*draft).stop, ops.Start: (*draft).start, ops.Upgrade: (*draft).upgrade,
	ops.Cordon: (*draft).onNodes, ops.Uncordon: (*draft).onNodes, ops.DrainNodes: (*draft).onNodes, ops.RemoveNodes: (*draft).onNodes,
}

// Make plans a change. A source that is still loading leaves its checks Pending.
func Make(change ops.Change, set *facts.Set) (ops.Plan, error) {
	cluster := set.Cluster
	if err := Validate(change, cluster); err != nil {
		return ops.Plan{}, err
	}
	change.Cluster, change.Pool = cluster.ID, strings.ToLower(change.Pool)
	d := &draft{subject: subject{change: change, facts: set, cluster: cluster, states: [][]ops.Pool{cluster.Pools}}}
	d.withoutKube = change.Drain.None || !d.needsSizes()
	d.kubeReading()
	if change.Kind.OnNodes() {
		if err := d.findNodes(); err != nil {
			return ops.Plan{}, err
		}
	}
	if pool, exists := cluster.Pool(d.change.Pool); exists {
		d.from, d.to = &pool, &pool
	}
	d.plan = ops.Plan{
		Change: d.change, Title: title(d.change), SubscriptionName: cluster.SubscriptionName,
		Diffs: []props.Diff{}, Steps: []ops.Step{}, Findings: []ops.Finding{}, Passed: []ops.Check{}, Impact: []ops.Impact{},
	}
	d.build()
	d.narrowOffers()
	d.plan.From, d.plan.To = d.from, d.to
	d.measure()
	return d.plan, nil
}

func (d *draft) build() {
	if obstacle := ops.Obstacle(d.change.Kind, d.cluster, d.change.Pool); obstacle != nil {
		d.refuse(checkState, blocker(obstacle.Fix, "%s", obstacle.Message), d.unblockingOffers()...)
		return
	}
	if reason := ops.Needless(d.change.Kind, d.cluster, d.change.Pool); reason != "" {
		d.note("Nothing to do: %s.", reason)
		if d.change.Kind.OnRotation() {
			for _, f := range judgeLeftovers(&d.subject) {
				d.report(f)
			}
		}
		return
	}
	builders[d.change.Kind](d)
	if len(d.plan.Steps) > 0 {
		d.runChecks()
		d.assessImpact()
		d.estimateDrains()
	}
}

// unblockingOffers are the changes that would take an obstacle away.
func (d *draft) unblockingOffers() []ops.Offer {
	if d.cluster.Stopped || d.change.Kind.OnRotation() {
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

func title(c ops.Change) string {
	target := c.Pool
	if c.Kind.OnNodes() {
		target = txt.Enumerate(c.Nodes, 2)
	}
	words := map[ops.ChangeKind]string{
		ops.SetAutoscaler: "Set the autoscaler of", ops.Add: "Add pool", ops.Resume: "Resume", ops.Rollback: "Roll back",
		ops.Keep: "Keep the new pool of", ops.Abort: "Abort the operation on", ops.ClearBackoff: "Clear the backoff of", ops.RemoveNodes: "Remove",
	}
	return cmp.Or(words[c.Kind], strings.ToUpper(string(c.Kind[:1]))+string(c.Kind[1:])) + " " + target
}

func (d *draft) note(format string, args ...any) {
	d.plan.Notes = append(d.plan.Notes, fmt.Sprintf(format, args...))
}

// refuse records why there are no steps to show.
func (d *draft) refuse(name ops.Check, f ops.Finding, offers ...ops.Offer) {
	f.Check, f.Offers = cmp.Or(f.Check, name), offers
	d.report(f)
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

// withPool is the pools with one of them replaced or added.
func withPool(pools []ops.Pool, pool ops.Pool) []ops.Pool {
	return append(slices.DeleteFunc(slices.Clone(pools), func(p ops.Pool) bool { return p.Name == pool.Name }), pool)
}

// offerOther offers a different change to the same pool.
func (s *subject) offerOther(kind ops.ChangeKind, label string, edits ...props.Edit) ops.Offer {
	return ops.Offer{Label: label, Change: ops.Change{Kind: kind, Cluster: s.cluster.ID, Pool: s.change.Pool, Edits: edits}}
}

// offerWith offers this change with other values for some fields.
func (s *subject) offerWith(label string, edits ...props.Edit) ops.Offer {
	offer := ops.Offer{Label: label, Change: s.change}
	for _, e := range edits {
		offer.Change.Edits = append(offer.Change.Edits.Without(props.FieldAt(e.Path)), e)
	}
	return offer
}

func (d *draft) needsSizes() bool { return !d.is(ops.Abort, ops.ClearBackoff) }
