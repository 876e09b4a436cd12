package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/plan"
	"akspool/ops/rollout"
	"akspool/ops/run"
	"akspool/ops/seq"
	"akspool/ops/sizing"
)

// parallelPlans is how many clusters are planned at once. Each has its pods in memory meanwhile.
const parallelPlans = 16

// PlanRollout plans a change of every selected pool. If progress is not nil, it is told how many pools are planned, never concurrently.
// A pool that cannot be planned has a blocker, and is no error.
func (e *Engine) PlanRollout(ctx context.Context, request rollout.Request, progress func(done, total int)) (rollout.Plan, error) {
	if err := request.Validate(); err != nil {
		return rollout.Plan{}, err
	}
	clusters, err := e.candidates(ctx, request)
	if err != nil {
		return rollout.Plan{}, err
	}
	selection, err := request.Among(clusters)
	if err == nil && request.ToSeries != "" {
		err = e.checkSeries(ctx, selection)
	}
	if err != nil {
		return rollout.Plan{}, err
	}
	plans, baselines := make([][]ops.Plan, len(selection.Groups)), make([][]rollout.Baseline, len(selection.Groups))
	done, total := 0, seq.Sum(selection.Groups, func(g rollout.Group) int { return len(g.Pools) })
	var counting sync.Mutex
	count := func(more int) {
		counting.Lock()
		defer counting.Unlock()
		if done += more; progress != nil {
			progress(done, total)
		}
	}
	count(0)
	var planning errgroup.Group
	planning.SetLimit(parallelPlans)
	for i, g := range selection.Groups {
		planning.Go(func() (bug error) {
			defer errs.Recover(e.opts.Log, &bug)
			plans[i], baselines[i] = e.planGroup(ctx, request, g)
			count(len(g.Pools))
			return ctx.Err()
		})
	}
	if err := planning.Wait(); err != nil {
		return rollout.Plan{}, err
	}
	p := selection.Plan(plans, e.opts.Subscriptions, run.Operator(), time.Now())
	p.Baselines = slices.Concat(baselines...)
	p.Findings = append(p.Findings, e.checkWindows(ctx, p)...)
	return p, ctx.Err()
}

// candidates are the clusters among which a request selects. It fails if any may be missing.
func (e *Engine) candidates(ctx context.Context, request rollout.Request) ([]*ops.Cluster, error) {
	fleet, err := e.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	for _, failure := range fleet.Failures() {
		return nil, errs.Errorf(failure.Err.Kind, "the selection may be incomplete, because %s could not be listed: %s", failure.Subject(), failure.Err.Summary())
	}
	return fleet.Clusters, nil
}

// checkSeries refuses a series that none of the selected regions offers. A region whose sizes cannot be read blocks its pools instead.
func (e *Engine) checkSeries(ctx context.Context, s rollout.Selection) (unknown error) {
	for _, region := range seq.Group(s.Groups, func(g rollout.Group) string { return placeOf(g.Cluster) }) {
		if sizes := Read(ctx, e, facts.Sizes, *region[0].Cluster, ""); sizes.Known() {
			if unknown = sizing.CheckSeries(sizes.Value, s.ToSeries); unknown == nil {
				break
			}
		}
	}
	return unknown
}

func (e *Engine) planGroup(ctx context.Context, request rollout.Request, g rollout.Group) (plans []ops.Plan, baseline []rollout.Baseline) {
	request.Change = plan.WithDefaults(request.Change, e.opts.Drain)
	cluster, err := e.readWithPools(ctx, g.Cluster.ID)
	if err == nil {
		if _, release, err := e.connections.Open(ctx, cluster); err == nil {
			defer release()
		}
		about := facts.Request{Cluster: cluster, Change: request.Change, ReadOnly: e.Access(cluster.ID) == ReadOnly}
		plans, err = gather.Evaluate(ctx, e.facts, about, func(set *facts.Set) ([]ops.Plan, error) { return request.PlanGroup(g, set, e.planFrom), nil }, nil)
	}
	if err != nil {
		return seq.Map(g.Pools, func(pool string) ops.Plan { return request.Unplanned(g, pool, err) }), nil
	}
	for i, made := range plans {
		if request.Saving {
			plans[i] = made.ForAnyLogin()
		} else if e.Access(cluster.ID) == ReadOnly && !rollout.Needless(made) {
			plans[i] = rollout.Block(made, e.checkAccess(cluster.ID, ""))
		}
	}
	if len(seq.Filter(plans, rollout.Needless)) < len(plans) {
		baseline = append(baseline, e.baseline(ctx, cluster))
	}
	return plans, baseline
}
