// Package plan declares the operations, and turns a change and the facts into its preview: diffs, steps and findings.
// It does no I/O.
package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/txt"
)

type draft struct {
	check.Subject
	op *Operation
	// lookup holds the facts that findNodes needed and could not get.
	lookup facts.Misses
}

// Make plans a change. A source that is still loading leaves its checks Pending.
func Make(change ops.Change, set *facts.Set) (ops.Plan, error) { return makePlan(change, set, false) }

// Priced is Make with the plan's cost, for a plan that is shown. One that is made only to vet an offer needs no prices.
func Priced(change ops.Change, set *facts.Set) (ops.Plan, error) { return makePlan(change, set, true) }

func makePlan(change ops.Change, set *facts.Set, priced bool) (ops.Plan, error) {
	cluster := set.Cluster
	if err := Validate(change, cluster); err != nil {
		return ops.Plan{}, err
	}
	change.Cluster, change.Pool = cluster.ID, strings.ToLower(change.Pool)
	op := OperationOf(change.Kind)
	d := &draft{op: op, Subject: check.Subject{Change: change, Effects: op.Effects, Facts: set, Priced: priced, Cluster: cluster, States: [][]ops.Pool{cluster.Pools}}}
	d.WithoutKube = change.Drain.None || !slices.Contains(op.Needs, facts.AnySource(facts.Kubernetes))
	for _, source := range op.Needs {
		if source != facts.Kubernetes || !d.WithoutKube {
			source.Ask(set)
		}
	}
	if op.Target == Nodes {
		if err := d.findNodes(); err != nil {
			return ops.Plan{}, err
		}
	}
	if pool, exists := cluster.Pool(d.Change.Pool); exists {
		d.From, d.To = &pool, &pool
	}
	d.Plan = blankPlan(d.Change, op.Title+" "+d.Change.Pool, set)
	if op.Target == Nodes {
		d.Plan.Title = op.TitleFor(change.Replace) + " " + txt.Enumerate(d.Change.Nodes, 2)
	}
	if op.Target == Snapshot {
		d.Plan.Title = op.Title + " " + path.Base(d.Change.Snapshot)
	}
	d.Change, d.Plan.Notes = amended(d.Change, cluster)
	if d.build(); change.Undoes != nil {
		d.explainUndo()
	}
	d.Plan.Passed = slices.DeleteFunc(d.Plan.Passed, func(passed ops.Check) bool { // a finding may come from outside its check
		return slices.ContainsFunc(d.Plan.Findings, func(f ops.Finding) bool { return f.Check == passed })
	})
	d.narrowOffers()
	d.Plan.From, d.Plan.To, d.Plan.NewestNode = d.From, d.To, d.newestNode()
	if d.measure(); priced {
		d.price()
	}
	return d.Plan, nil
}

func (d *draft) newestNode() (created time.Time) {
	if d.Intent == nil && len(d.Change.Nodes) == 0 || d.Kube() == nil {
		return created
	}
	for _, n := range d.Kube().NodesOf(d.Change.Pool) {
		if n.Created.After(created) {
			created = n.Created.UTC()
		}
	}
	return created
}

func blankPlan(change ops.Change, title string, set *facts.Set) ops.Plan {
	return ops.Plan{
		Change: change, Title: title, SubscriptionName: set.Cluster.SubscriptionName, Location: set.Cluster.Location, MadeAt: set.Now,
		// Scripts expect an array, never null.
		Diffs: []props.Diff{}, Steps: []ops.Step{}, Findings: []ops.Finding{}, Passed: []ops.Check{}, Impact: []ops.Impact{},
	}
}

func (d *draft) build() {
	if obstacle := d.op.obstacle(d.Cluster, d.Change.Pool); obstacle != nil {
		d.Refuse(check.State, check.Blocker(obstacle.Fix, "%s", obstacle.Message), d.unblockingOffers()...)
		d.reportRunner()
		return
	}
	if reason := d.op.whyNeedless(d.Cluster, d.Change.Pool); reason != "" {
		d.Note("Nothing to do: %s.", reason)
		// The operator may be trying to resume a rotation that Terraform started.
		if d.op.Target == UnfinishedRotation && len(check.Leftovers(d.Cluster, d.Change.Pool)) > 0 {
			d.RunAlone(check.Leftover)
		}
		return
	}
	if d.op.Target == Nodes && !d.nodesFound() {
		return
	}
	if d.op.build(d); len(d.Plan.Steps) == 0 {
		return
	}
	d.resumeFailedUpgrade()
	d.Plan.WayBack = d.wayBack()
	d.Assess(d.op.Checks)
	d.dropBlockedOffers()
}

// dropBlockedOffers removes the other ways that would meet the same blocker.
func (d *draft) dropBlockedOffers() {
	blockedBy := func(checks ...ops.Check) bool {
		return slices.ContainsFunc(d.Plan.Blockers(), func(f ops.Finding) bool { return slices.Contains(checks, f.Check) })
	}
	if blockedBy(check.OSImage, check.OSVersion, check.Lock) {
		d.Plan.Offers = nil
	}
	if blockedBy(check.Lock) {
		for i, f := range d.Plan.Findings {
			d.Plan.Findings[i].Offers = slices.DeleteFunc(f.Offers, func(o ops.Offer) bool { return o.Change.DrainFirst || o.Change.Kind == ops.RemoveNodes })
		}
	}
}

// required returns a fact without which there are no steps. If it is not known, the plan is left pending or refused.
func required[V any](d *draft, source *facts.Source[V], key, fix string) (value V, known bool) {
	misses := d.Facts.Track(func() { value = source.At(d.Facts, key).Value })
	switch {
	case misses.Loading():
		d.Plan.Pending = append(d.Plan.Pending, check.State)
	case len(misses) > 0:
		d.refuse(txt.Sentences(misses[0].Err.Fix, fix), "%s", misses[0])
	}
	return value, len(misses) == 0
}

// refuse records why the state of things allows no steps.
func (d *draft) refuse(fix, format string, args ...any) {
	d.Refuse(check.State, check.Blocker(fix, format, args...))
}

// unblockingOffers returns the changes that would satisfy a failed precondition.
func (d *draft) unblockingOffers() []ops.Offer {
	if d.Cluster.Stopped || d.op.Target == UnfinishedRotation {
		return nil
	}
	if r, found := d.Cluster.RotationOf(d.Change.Pool); found {
		return []ops.Offer{{Label: "Resume the " + r.Goal.Noun(), Change: ops.Change{Kind: ops.Resume, Cluster: d.Cluster.ID, Pool: r.Pool}}}
	}
	if d.From != nil && d.From.Stopped && !d.From.State.Busy() {
		return []ops.Offer{d.OfferOther(ops.Start, "Start "+d.From.Name)}
	}
	return nil
}

func (d *draft) step(step ops.Step, format string, args ...any) {
	step.Pool, step.Title = d.Change.Pool, fmt.Sprintf(format, args...)
	step.Key = fmt.Sprintf("%s-%d:%s", step.Kind, len(d.Plan.Steps), step.Pool)
	d.Plan.Steps = append(d.Plan.Steps, step)
}

// setResultingPool records the outcome of a change that needs no temporary pool.
func (d *draft) setResultingPool(pool ops.Pool) {
	d.To = &pool
	d.States = append(d.States, ops.WithPool(d.Cluster.Pools, pool))
	before := props.Spec("{}")
	if d.From != nil {
		before = d.From.Spec
	}
	d.Plan.Diffs = append(d.Plan.Diffs, props.Diffs(before, pool.Spec)...)
}

// awaitNodes adds no step if Kubernetes cannot be read, because the change itself needs only Azure.
func (d *draft) awaitNodes() {
	if !d.Change.NoWait && d.KubeReading().Err == nil {
		d.step(ops.Step{Kind: ops.AwaitNodes, Estimate: ops.EstimateReady}, "Wait for the nodes of %s to be Ready", d.Change.Pool)
	}
}

// narrowOffers replaces each bare consent in the offers with the objects that it covers now, and removes the options that a
// rotation has already stored.
func (d *draft) narrowOffers() {
	named := d.Plan.NamedConsents()
	narrow := func(offers []ops.Offer) {
		for i := range offers {
			change := &offers[i].Change
			if len(change.Accept) > 0 {
				change.Accept = named
			}
			if change.Kind == d.Change.Kind && d.op.Target == UnfinishedRotation {
				change.Drain = d.Plan.Change.Drain
			}
		}
	}
	narrow(d.Plan.Offers)
	for _, f := range d.Plan.Findings {
		narrow(f.Offers)
	}
}

func (d *draft) noteCapacity() {
	d.Note("Quota is not capacity: Azure may still be unable to allocate the machines.")
}
