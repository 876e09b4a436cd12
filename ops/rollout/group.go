package rollout

import (
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/sizing"
)

// Planner makes the plan of a single change.
type Planner func(ops.Change, *facts.Set) (ops.Plan, error)

// PlanGroup plans the pools of one cluster. Like a single plan, it has to be called again once the facts that it wants are in the set.
func (r Request) PlanGroup(g Group, set *facts.Set, planner Planner) []ops.Plan {
	return seq.Map(g.Pools, func(pool string) ops.Plan {
		made, err := r.planPool(pool, set, planner)
		if err != nil {
			return r.Unplanned(g, pool, err)
		}
		return made
	})
}

func (r Request) planPool(name string, set *facts.Set, planner Planner) (ops.Plan, error) {
	change := r.Change
	change.Cluster, change.Pool = set.Cluster.ID, name
	// A pool that is missing or has several sizes cannot be rotated, and its plan says so.
	if pool, exists := set.Cluster.Pool(name); r.ToSeries != "" && exists && pool.Type != ops.VirtualMachines {
		sizes := facts.Sizes.Get(set)
		if sizes.Err != nil {
			return ops.Plan{}, errs.Errorf(sizes.Err.Kind, "--to-series needs the VM sizes, which could not be read: %s", sizes.Err.Summary()).WithFix("%s", sizes.Err.Fix)
		}
		size, err := sizing.InSeries(sizes.Value, r.ToSeries, pool.Size)
		if err != nil {
			return ops.Plan{}, err
		}
		change.Edits = append(slices.Clone(change.Edits), props.Set(props.VMSize, size.Name))
	}
	made, err := planner(change, set)
	if err != nil || len(change.Accept) == 0 {
		return made, err
	}
	// The other consents are meant for other pools.
	change.Accept = seq.Filter(made.NamedConsents(), func(c ops.Consent) bool { return !slices.Contains(made.Idle, c) })
	return planner(change, set)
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

// Plan puts the plans of each group together, and judges them jointly. The subscriptions are those that the search was limited to.
func (s Selection) Plan(plans [][]ops.Plan, subscriptions []string, author string, now time.Time) Plan {
	p := Plan{Command: s.command(subscriptions), Author: author, MadeAt: now, Strategy: &s.Strategy, Members: []Member{}}
	for i, g := range s.Groups {
		for _, made := range plans[i] {
			if Needless(made) {
				p.Skipped = append(p.Skipped, Skipped{Target: g.target(made.Change.Pool), Reason: "already as wanted"})
			} else {
				p.Members = append(p.Members, MemberOf(made, g.Wave))
			}
		}
	}
	for _, t := range s.leftOut {
		p.Skipped = append(p.Skipped, Skipped{Target: t, Reason: "left out with --exclude", LeftOut: true})
	}
	p.Title = s.title(p)
	p.judgeLimits(s.Change.Accept)
	p.reviewConsents(s.Change.Accept)
	return p
}

// reviewConsents warns of those that no member has kept, which are probably mistyped.
func (p *Plan) reviewConsents(given ops.Consents) {
	for _, consent := range given {
		kind, object := consent.Parts()
		if !slices.ContainsFunc(p.Members, func(m Member) bool {
			kept := m.Shown.Change.Accept
			return kept.Covers(kind, object) || (object == "" || object[0] == '#') && kept.Mentions(kind)
		}) {
			p.Findings = append(p.Findings, check.IdleConsent(consent, "Leave it out, or correct its name."))
		}
	}
}
