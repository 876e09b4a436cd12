package engine

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/plan"
	"akspool/ops/rollout"
	"akspool/ops/run"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

// How many clusters are planned at once, and how many nodes they may have together, since their pods are in memory meanwhile.
const parallelPlans, parallelNodes = 20, 2000

// PlanRollout plans a change of every selected pool. If progress is not nil, it is told how many pools are planned, never concurrently.
// A pool that cannot be planned has a blocker, and is no error.
func (e *Engine) PlanRollout(ctx context.Context, request rollout.Request, progress func(done, total int)) (rollout.Plan, error) {
	if err := request.Validate(); err != nil {
		return rollout.Plan{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	r := &fleetReads{sharedReads: newSharedReads(e, false), whole: ctx}
	defer r.reading.Wait()
	defer cancel()
	selection, gaps, err := r.selection(ctx, request)
	if err != nil {
		return rollout.Plan{}, err
	}

	groups := selection.Groups
	plans, baselines := make([][]ops.Plan, len(groups)), make([][]rollout.Baseline, len(groups))
	done, total := 0, seq.Sum(groups, func(g rollout.Group) int { return len(g.Pools) })
	var counting sync.Mutex
	count := func(more int) {
		counting.Lock()
		defer counting.Unlock()
		if done += more; progress != nil {
			progress(done, total)
		}
	}
	count(0)
	room := semaphore.NewWeighted(parallelNodes)
	if err := e.eachOf(ctx, len(groups), func(i int) {
		if nodes := int64(min(groups[i].Cluster.Nodes(), parallelNodes)); room.Acquire(ctx, nodes) == nil {
			defer room.Release(nodes)
			plans[i], baselines[i] = r.planGroup(ctx, request, groups[i])
			count(len(groups[i].Pools))
		}
	}); err != nil {
		return rollout.Plan{}, err
	}
	p := selection.Plan(plans, e.opts.Subscriptions, run.Operator(), time.Now())
	p.Baselines, p.Findings = slices.Concat(baselines...), slices.Concat(p.Findings, checkWindows(ctx, r, p), gaps)
	return p, ctx.Err()
}

// eachOf works on some clusters at a time.
func (e *Engine) eachOf(ctx context.Context, clusters int, work func(i int)) error {
	var working errgroup.Group
	working.SetLimit(parallelPlans)
	for i := range clusters {
		working.Go(func() (bug error) {
			defer errs.Recover(e.opts.Log, &bug)
			if ctx.Err() == nil {
				work(i)
			}
			return ctx.Err()
		})
	}
	return working.Wait()
}

// selection also warns of the places in which it could not look.
func (r *fleetReads) selection(ctx context.Context, request rollout.Request) (s rollout.Selection, gaps []ops.Finding, err error) {
	var clusters []*ops.Cluster
	if len(request.Pools) > 0 {
		clusters, err = r.named(ctx, request.Pools)
	} else {
		clusters, gaps, err = r.listed(ctx)
	}
	if err == nil {
		s, err = request.Among(clusters)
	}
	if err == nil && request.ToSeries != "" {
		err = r.checkSeries(ctx, s)
	}
	if errs.Is(err, errs.Invalid) && len(gaps) > 0 {
		err = errs.From(err).WithFix("%s", txt.Sentences(errs.From(err).Fix, "Note that "+gaps[0].Message+"."))
	}
	return s, gaps, err
}

// named reads the clusters of some pools. One that cannot be read is Partial, and its plans try again.
func (r *fleetReads) named(ctx context.Context, pools []rollout.Target) ([]*ops.Cluster, error) {
	clusters := seq.Map(seq.Group(pools, func(t rollout.Target) string { return t.Cluster.Key() }), func(same []rollout.Target) *ops.Cluster {
		return &ops.Cluster{ID: same[0].Cluster, Partial: true}
	})
	return clusters, r.engine.eachOf(ctx, len(clusters), func(i int) {
		if read, err := r.cluster(ctx, clusters[i].ID); err == nil {
			*clusters[i] = read
		}
	})
}

// listed fails for a subscription that could not be listed, unless it is in a tenant that the operator is not signed in to.
func (r *fleetReads) listed(ctx context.Context) (clusters []*ops.Cluster, gaps []ops.Finding, _ error) {
	fleet, err := r.engine.Fleet(ctx)
	if err != nil {
		return nil, nil, err
	}
	const incomplete = "the selection may lack pools, because "
	gap := func(fix, reason string) {
		gaps = append(gaps, ops.Finding{Check: check.State, Severity: ops.Unknown, Message: incomplete + reason, Fix: fix, Objects: []string{}})
	}
	for _, failure := range fleet.Failures() {
		reason := failure.Subject() + " could not be listed: " + failure.Err.Summary()
		if !failure.Subscriptions[0].OutOfReach(failure.Err) {
			return nil, nil, errs.Errorf(failure.Err.Kind, "%s", incomplete+reason).
				WithFix("%s", txt.Sentences(failure.Err.Fix, "To go on without it, name the other subscriptions with --subscription."))
		}
		gap(failure.Err.Fix, reason)
	}
	if fleet.Gap != nil {
		gap(fleet.Gap.Fix, fleet.Gap.Summary())
	}
	if partial := seq.Filter(fleet.Clusters, func(c *ops.Cluster) bool { return c.Partial }); len(partial) > 0 {
		gap("Plan again.", "Azure has not listed all those of "+txt.Enumerate(seq.Map(partial, func(c *ops.Cluster) string { return c.ID.Name }), 6))
	}
	return fleet.Clusters, gaps, nil
}

// checkSeries refuses a series that none of the selected regions offers. A region whose sizes cannot be read blocks its pools instead.
func (r *fleetReads) checkSeries(ctx context.Context, s rollout.Selection) (unknown error) {
	located := seq.Filter(s.Groups, func(g rollout.Group) bool { return g.Cluster.Location != "" })
	for _, region := range seq.Group(located, func(g rollout.Group) string { return strings.ToLower(g.Cluster.Location) }) {
		sizes := gather.Read(ctx, r, facts.Sizes, facts.Request{Cluster: *region[0].Cluster})
		if !sizes.Known() {
			return nil
		}
		if unknown = sizing.CheckSeries(sizes.Value, s.ToSeries); unknown == nil {
			break
		}
	}
	return unknown
}

// planGroup returns no baseline if the cluster has nothing to change.
func (r *fleetReads) planGroup(ctx context.Context, request rollout.Request, g rollout.Group) (plans []ops.Plan, baseline []rollout.Baseline) {
	e, cluster := r.engine, *g.Cluster
	request.Change = plan.WithDefaults(request.Change, e.opts.Drain)
	readOnly := e.Access(cluster.ID) == ReadOnly
	var err error
	if cluster.Lagging || cluster.Partial {
		cluster, err = r.cluster(ctx, cluster.ID)
	}
	if err == nil {
		if !request.Change.Drain.None {
			defer r.connect(ctx, cluster)()
		}
		plans, err = gather.Evaluate(ctx, r, facts.Request{Cluster: cluster, Change: request.Change, ReadOnly: readOnly},
			func(set *facts.Set) ([]ops.Plan, error) { return request.PlanGroup(g, set, e.planFrom), nil }, nil)
	}
	if err != nil {
		return seq.Map(g.Pools, func(pool string) ops.Plan { return request.Unplanned(g, pool, err) }), nil
	}
	for i, made := range plans {
		if request.Saving {
			plans[i] = made.ForAnyLogin()
		} else if readOnly && !rollout.Needless(made) {
			plans[i] = rollout.Block(made, e.checkAccess(cluster.ID, ""))
		}
	}
	switch {
	case seq.Count(plans, rollout.Needless) == len(plans):
		return plans, nil
	case request.Change.Drain.None:
		return plans, []rollout.Baseline{{Cluster: cluster.ID, Unwatched: "--no-drain does not use Kubernetes"}}
	}
	return plans, []rollout.Baseline{e.baseline(ctx, cluster)}
}
