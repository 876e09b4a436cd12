package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/watch"
)

// fewClusters is the size of a fleet up to which an audit may make requests of Azure for all clusters at once.
const fewClusters = 20

// AuditScope says what to audit. The zero value lists the fleet, and applies every rule to all of it.
type AuditScope struct {
	Fleet     *ops.Fleet   // that has been listed already
	Cluster   *ops.Cluster // audit only this one
	AzureOnly bool         // leave out the rules that need Kubernetes
	Rules     []string     // apply only those of these names, if there are any
}

// auditor holds the state of one audit.
type auditor struct {
	*Engine
	*sharedReads
	single, joint, ofKubernetes []*audit.Rule
	reports                     chan audit.Report
	memory                      audit.Memory

	listing sync.Mutex                // guards the rest
	regions map[string]*audit.Region  // by place
	quick   bool                      // for the regions; it is settled before the first of them is made
	held    []ops.Cluster             // those that were listed before that
	begun   map[row]chan audit.Report // the reports of the single rules
}

// row is a cluster as one reply showed it.
type row struct {
	id     ops.ClusterID
	readAt time.Time
}

// Audit calls found with each report as soon as it is made, never concurrently, and returns after the last. What could not be
// listed or read is a gap. It fails only if the subscriptions cannot be listed, or the context ends.
func (e *Engine) Audit(ctx context.Context, scope AuditScope, found func(audit.Report)) error {
	work, cancel := context.WithCancel(ctx)
	a := &auditor{Engine: e, sharedReads: newSharedReads(e, scope.AzureOnly), reports: make(chan audit.Report, 64),
		regions: map[string]*audit.Region{}, begun: map[row]chan audit.Report{}}
	defer a.reading.Wait()
	defer cancel()
	for _, rule := range audit.Rules {
		switch {
		case len(scope.Rules) > 0 && !slices.Contains(scope.Rules, rule.Name):
		case rule.Joint:
			a.joint = append(a.joint, rule)
		case !rule.NeedsKubernetes():
			a.single = append(a.single, rule)
		case !scope.AzureOnly:
			a.ofKubernetes = append(a.ofKubernetes, rule)
		}
	}
	audited, all, gaps, err := a.list(work, scope)
	if err != nil {
		return err
	}
	if len(gaps) > 0 {
		found(audit.Report{Cluster: gaps[0].Cluster, At: time.Now(), Gaps: gaps})
	}
	go func() {
		defer close(a.reports)
		a.audit(work, audited, all)
	}()
	for report := range a.reports {
		if ctx.Err() == nil {
			found(report)
		}
	}
	return ctx.Err()
}

// list finds the clusters to audit, and all that may share quotas and subnets with them.
func (a *auditor) list(ctx context.Context, scope AuditScope) (audited, all []*ops.Cluster, gaps []audit.Gap, err error) {
	if c := scope.Cluster; c != nil {
		a.begin(ctx, *c)
		audited, all = []*ops.Cluster{c}, []*ops.Cluster{c}
		if len(a.joint) > 0 && !c.Stopped && slices.ContainsFunc(c.Pools, func(p ops.Pool) bool { return p.MostNodes() > p.Count }) {
			others, failure := a.neighbours(ctx, *c)
			if all = append(all, others...); failure != nil {
				gaps = []audit.Gap{{
					Cluster: c.ID, Source: "the other clusters of its subscription", Reason: failure.Error(),
					Rules: seq.Map(a.joint, func(r *audit.Rule) string { return r.Name }),
				}}
			}
		}
		return audited, all, gaps, nil
	}
	fleet := scope.Fleet
	if fleet == nil || !fleet.Listed || fleet.Cached.Value > 0 { // the cache lacks much of what the rules read
		directory, err := a.Subscriptions(ctx, nil)
		if err != nil {
			return nil, nil, nil, err
		}
		fleet = watch.List(ctx, tapped{a.opts.Azure, func(c ops.Cluster) { a.listed(ctx, c) }}, directory)
	}
	for _, gap := range unlisted(fleet) {
		gaps = append(gaps, audit.Gap{Source: gap.Source, Reason: gap.Reason})
	}
	return fleet.Clusters, fleet.Clusters, gaps, ctx.Err()
}

// listed begins a cluster's audit while the listing is still waiting for Azure, unless the size of the fleet matters and is not known.
func (a *auditor) listed(ctx context.Context, c ops.Cluster) {
	ready := []ops.Cluster{c}
	a.listing.Lock()
	if len(a.ofKubernetes) == 0 && !a.quick {
		a.held, ready = append(a.held, c), nil
		if a.quick = len(a.held) > fewClusters; a.quick {
			ready = a.held
		}
	}
	a.listing.Unlock()
	for _, c := range ready {
		a.begin(ctx, c)
	}
}

// begin applies the rules that need no other cluster, unless that has begun. The first cluster of each region also starts the
// reads for the joint rules.
func (a *auditor) begin(ctx context.Context, c ops.Cluster) (*audit.Region, <-chan audit.Report) {
	a.listing.Lock()
	defer a.listing.Unlock()
	place, key := placeOf(&c), row{c.ID, c.ReadAt}
	if a.regions[place] == nil {
		a.regions[place] = &audit.Region{Memory: &a.memory, Quick: a.quick}
		for _, id := range seq.Filter(audit.Wanted(&c, a.joint, time.Now()), ofRegion) {
			a.start(ctx, &c, id)
		}
	}
	region := a.regions[place]
	if a.begun[key] == nil {
		report := make(chan audit.Report, 1)
		a.begun[key] = report
		a.reading.Go(func() { report <- a.apply(ctx, region, &facts.Set{Cluster: a.whole(ctx, c)}, a.single) })
	}
	return region, a.begun[key]
}

func (a *auditor) audit(ctx context.Context, audited, all []*ops.Cluster) {
	early, paced := a.joint, a.ofKubernetes
	if len(audited) > fewClusters {
		a.quick = len(paced) == 0
		if !a.quick { // a subnet that AKS made takes requests for each cluster, as Kubernetes does
			readsNetworks := func(r *audit.Rule) bool { return r.Reads(facts.Networks) }
			early, paced = slices.DeleteFunc(slices.Clone(early), readsNetworks), slices.Concat(paced, seq.Filter(early, readsNetworks))
		}
	}
	for _, clusters := range seq.Group(all, placeOf) {
		region, _ := a.begin(ctx, *clusters[0])
		region.Clusters = clusters
	}
	var auditing sync.WaitGroup
	defer auditing.Wait()
	var running []*ops.Cluster // those to which the rules of Kubernetes apply
	reported := map[*ops.Cluster]chan struct{}{}
	for _, c := range audited {
		done, last := make(chan struct{}), len(paced) == 0 || c.Stopped
		if reported[c] = done; !last {
			running = append(running, c)
		}
		auditing.Go(func() {
			defer close(done)
			region, single := a.begin(ctx, *c)
			report := a.apply(ctx, region, &facts.Set{Cluster: a.whole(ctx, *c)}, early)
			report.Add(<-single)
			report.Last = last
			a.reports <- report
		})
	}
	// The survey paces the requests for credentials, and finds the clusters that do not answer before they can take a turn.
	turns := semaphore.NewWeighted(parallelDiagnoses)
	a.survey.Sweep(ctx, running, func(c *ops.Cluster, signs ops.Reading[*ops.Signs]) {
		report := a.inside(ctx, *c, paced, signs.Err, turns)
		report.Last = true
		<-reported[c]
		a.reports <- report
	})
}

// whole reads the pools of a cluster whose row in the list lacks them. If that fails, it stays Partial.
func (a *auditor) whole(ctx context.Context, c ops.Cluster) ops.Cluster {
	if c.Partial || c.Cached {
		c.Partial = true
		if fresh, err := a.readWithPools(ctx, c.ID); err == nil {
			c, c.Partial = fresh, false
		}
	}
	return c
}

// inside applies the rules that need Kubernetes. It holds one of the turns for as long as the cluster's pods are in memory.
func (a *auditor) inside(ctx context.Context, c ops.Cluster, rules []*audit.Rule, unreachable *errs.Error, turns *semaphore.Weighted) audit.Report {
	set, kube := &facts.Set{Cluster: a.whole(ctx, c)}, ops.Reading[*ops.Kube]{Err: unreachable}
	if unreachable == nil {
		if kube.Err = errs.From(turns.Acquire(ctx, 1)); kube.Err == nil {
			defer turns.Release(1)
			kube = ops.ReadingOf(func() (_ *ops.Kube, err error) {
				defer errs.Recover(a.opts.Log, &err)
				return a.survey.Inventory(ctx, c)
			}())
		}
	}
	facts.Kubernetes.Put(set, "", kube)
	region, _ := a.begin(ctx, c)
	return a.apply(ctx, region, set, rules)
}

func (a *auditor) apply(ctx context.Context, region *audit.Region, set *facts.Set, rules []*audit.Rule) (report audit.Report) {
	var bug error
	defer func() {
		if id := set.Cluster.ID; bug != nil {
			report = audit.Report{Cluster: id, At: set.Now, Gaps: []audit.Gap{{Cluster: id, Source: "the cluster", Reason: bug.Error()}}}
		}
	}()
	defer errs.Recover(a.opts.Log, &bug) // nothing above this goroutine would restore the terminal
	set.Now = time.Now()
	return region.Audit(set, rules, a.opts.Silences, func(wanted []facts.ID) { a.fill(ctx, set, wanted) })
}
