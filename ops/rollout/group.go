package rollout

import (
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

// Planner makes the plan of a single change.
type Planner func(ops.Change, *facts.Set) (ops.Plan, error)

// PlanGroup plans the pools of one cluster. Like a single plan, it has to be called again once the facts that it wants are in the set.
// Each plan is of the cluster as it is now, and also has the findings that the earlier turns would cause.
func (r Request) PlanGroup(g Group, set *facts.Set, planner Planner) []ops.Plan {
	plans, named := make([]ops.Plan, len(g.Pools)), set.Cluster
	for i, pool := range g.Pools {
		change, err := r.changeOf(pool, set, named)
		if err == nil {
			plans[i], err = planWithOwnConsents(change, set, planner)
		}
		if err == nil && len(plans[i].Blockers()) > 0 {
			plans[i] = unlessAsWanted(plans[i], change, set, planner)
		}
		if from := plans[i].From; err == nil && Needless(plans[i]) && from != nil && from.State.Broken() {
			retry := ops.Change{Kind: ops.Reconcile, Cluster: change.Cluster, Pool: pool}
			err = errs.Errorf(errs.Refused, "pool %s has the wanted settings, but it is %s", pool, from.State).WithFix("Finish its last change first: `%s`.", retry.Command())
		}
		if err != nil {
			plans[i] = r.Unplanned(g, pool, err)
		} else if in := plans[i].Intent; in != nil {
			named.Pools = ops.WithPool(named.Pools, ops.Pool{Name: in.Via})
		}
	}
	if len(plans) > 1 && len(set.Loading()) == 0 {
		r.judgeTurns(plans, set)
	}
	return plans
}

// changeOf is the request's change for one pool. named is its cluster with the temporary pools of the earlier turns.
func (r Request) changeOf(name string, set *facts.Set, named ops.Cluster) (ops.Change, error) {
	change := r.Change
	change.Cluster, change.Pool = set.Cluster.ID, name
	change.Accept = change.Accept.With(r.Consents[Target{change.Cluster, name}]...)
	pool, exists := set.Cluster.Pool(name)
	if _, rotating := set.Cluster.RotationOf(name); rotating && !exists {
		resume := ops.Change{Kind: ops.Resume, Cluster: change.Cluster, Pool: name}
		return change, errs.Errorf(errs.Refused, "pool %s is part of an unfinished rotation", name).WithFix("Finish that first: `%s`.", resume.Command())
	}
	if change.Kind != ops.Rotate || !exists || pool.Type == ops.VirtualMachines {
		return change, nil // the plan says why such a pool cannot be rotated
	}
	// Long names are cut to the same temporary name.
	if free := named.FreeName(pool, "tmp"); change.TempName+change.NewName == "" && free != set.Cluster.FreeName(pool, "tmp") {
		change.TempName = free
	}
	if r.ToSeries == "" {
		return change, nil
	}
	sizes := facts.Sizes.Get(set)
	if sizes.Err != nil {
		return change, errs.Errorf(sizes.Err.Kind, "--to-series needs the VM sizes, which could not be read: %s", sizes.Err.Summary()).WithFix("%s", sizes.Err.Fix)
	}
	size, err := sizing.InSeries(sizes.Value, r.ToSeries, pool.Size)
	change.Edits = append(slices.Clone(change.Edits), props.Set(props.VMSize, size.Name))
	return change, err
}

// planWithOwnConsents leaves out the consents that are meant for other pools.
func planWithOwnConsents(change ops.Change, set *facts.Set, planner Planner) (ops.Plan, error) {
	made, err := planner(change, set)
	if err != nil || len(change.Accept) == 0 {
		return made, err
	}
	change.Accept = seq.Filter(made.NamedConsents(), func(c ops.Consent) bool { return !slices.Contains(made.Idle, c) })
	return planner(change, set)
}

// unlessAsWanted lifts the blocker of a stopped or busy cluster, or of a stopped pool, if there would be nothing to write anyway.
// A busy pool keeps its own, because the change that makes it look as wanted may yet fail.
func unlessAsWanted(blocked ops.Plan, change ops.Change, set *facts.Set, planner Planner) ops.Plan {
	cluster := set.Cluster
	pool, exists := cluster.Pool(change.Pool)
	stopped := cluster.Stopped || pool.Stopped
	if !exists || !stopped && !cluster.State.Busy() || stopped && change.Kind == ops.Scale && pool.Count == 0 { // it may hide its count
		return blocked
	}
	defer func() { set.Cluster = cluster }()
	pool.Stopped = false
	set.Cluster.Stopped, set.Cluster.State, set.Cluster.Pools = false, ops.Succeeded, ops.WithPool(cluster.Pools, pool)
	change.Accept = nil
	if idle, err := planner(change, set); err == nil && Needless(idle) {
		return idle
	}
	return blocked
}

// judgeTurns adds to each plan what it would meet after the plans before it.
func (r Request) judgeTurns(plans []ops.Plan, set *facts.Set) {
	pools, pods := set.Cluster.Pools, check.Turns{Facts: set}
	var earlier []string
	for i, own := range plans {
		if len(own.Steps) == 0 {
			continue
		}
		findings := pods.Next(own)
		if len(earlier) > 0 {
			for _, f := range append(findings, newBlockers(own, set.Supposing(pools))...) {
				f.Message = "after the change of " + txt.Enumerate(earlier, 3) + ", " + f.Message
				f = check.Answer(f, r.Change.Accept)
				plans[i].Findings = slices.Insert(plans[i].Findings, len(plans[i].Blockers()), f)
				plans[i].Passed = slices.DeleteFunc(plans[i].Passed, func(c ops.Check) bool { return c == f.Check })
				keepConsents(&plans[i], f, f.Objects...)
			}
		}
		earlier = append(earlier, own.From.Name)
		pools = ops.WithPool(seq.Filter(pools, func(p ops.Pool) bool { return p.Name != own.From.Name }), *own.To)
	}
}

// newBlockers are those that a plan would have only among the other pools of a later time.
func newBlockers(now ops.Plan, later *facts.Set) []ops.Finding {
	then, err := plan.Make(now.Change, later)
	if err != nil {
		then = Block(ops.Plan{Change: now.Change}, err)
	}
	return seq.Filter(then.Blockers(), func(f ops.Finding) bool {
		return !slices.ContainsFunc(now.Blockers(), func(known ops.Finding) bool { return known.Check == f.Check })
	})
}

// keepConsents saves in a plan the consents to a joint finding, since its own check meets the same when its turn comes.
func keepConsents(p *ops.Plan, f ops.Finding, objects ...string) {
	if f.Accepted {
		p.Change.Accept = p.Change.Accept.With(seq.Map(objects, f.Check.For)...)
	}
}

// Unplanned stands for the plan of a pool that has none, so that the preview shows the reason as its blocker.
func (r Request) Unplanned(g Group, pool string, reason error) ops.Plan {
	change := r.Change
	change.Cluster, change.Pool, change.Accept = g.Cluster.ID, pool, nil
	return Block(ops.Plan{
		Change: change, Title: plan.OperationOf(change.Kind).Title + " " + pool, SubscriptionName: g.Cluster.SubscriptionName, Location: g.Cluster.Location,
		Diffs: []props.Diff{}, Steps: []ops.Step{}, Passed: []ops.Check{}, Impact: []ops.Impact{},
	}, reason)
}

// Block gives a plan a blocker that no consent lifts.
func Block(p ops.Plan, reason error) ops.Plan {
	f := check.Blocker(errs.From(reason).Fix, "%s", errs.From(reason).Summary())
	f.Check, f.Objects = check.State, []string{p.Change.Pool}
	p.Findings = append([]ops.Finding{f}, p.Findings...)
	return p
}

// Needless reports whether a plan has found its pool as wanted.
func Needless(p ops.Plan) bool { return len(p.Steps) == 0 && len(p.Blockers()) == 0 }
