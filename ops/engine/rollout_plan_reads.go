package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/pace"
	"akspool/ops/seq"
)

// fleetPricesWait is longer than a single plan's, because one missing price spoils the total.
const fleetPricesWait = 3 * time.Second

// fleetReads reads the facts for the plans of many clusters: once for all that get the same answer, and within Azure's limits.
type fleetReads struct {
	*sharedReads
	whole context.Context // of all plans, since a shared read outlives the plan that began it
}

// requestsFor is what it usually takes to read a fact.
func requestsFor(source facts.AnySource, key string) pace.Requests {
	switch {
	case source == facts.Machines || source == facts.Maintenance:
		return pace.Requests{AKS: 2, ARM: 2} // the last page is empty
	case source == facts.Upgrades || source == facts.PoolVersions || source == facts.PoolSnapshot || source == facts.PoolSnapshots || source == facts.Releases:
		return pace.Requests{AKS: 1, ARM: 1}
	case source == facts.Locks && key == "":
		return pace.Requests{ARM: 4}
	case source == facts.Subnets && key == "":
		return pace.Requests{ARM: 2}
	case source == facts.Roles || len(source.Info().Rights) > 0:
		return pace.Requests{ARM: 1}
	}
	return pace.Requests{}
}

func (r *fleetReads) ReadAny(ctx context.Context, source facts.AnySource, request facts.Request) ops.Reading[any] {
	c, fact := request.Cluster, sharedFact{ID: facts.ID{Source: source, Key: request.Key}}
	standIn := request // is read in its place
	switch {
	case source == facts.Prices:
		fact.scope = strings.ToLower(c.Location)
		standIn.PricesBy = func() time.Time { return time.Now().Add(fleetPricesWait) }
		return r.share(ctx, fact, standIn)
	case ofRegion(fact.ID):
		fact.scope = placeOf(&c)
		return r.share(ctx, fact, standIn)
	case source == facts.Subnets && request.Key != "", source == facts.PoolSnapshot, source == facts.Roles && !ops.Scope(c.ID.String()).Contains(ops.Scope(request.Key)):
		return r.share(ctx, fact, standIn) // the key is a resource that several clusters may use
	case source == facts.Locks:
		standIn.Key = string(c.ID.SubscriptionScope()) // its list has all locks below it
		fact.scope = strings.ToLower(standIn.Key)
	case source == facts.PoolVersions:
		fact.scope = versionsOf(c)
	case source == facts.Upgrades:
		pool, _ := c.Pool(request.Key)
		fact.Key, fact.scope = "", fmt.Sprintln(versionsOf(c), pool.Version, cmp.Or(pool.NodeImage(), pool.ID()), pool.OSRelease(pool.Version))
	default:
		return pacedReads{r.engine}.ReadAny(ctx, source, request)
	}
	if reading := r.share(ctx, fact, standIn); reading.Known() {
		return reading
	}
	return pacedReads{r.engine}.ReadAny(ctx, source, request) // the login may have more rights on this cluster
}

// versionsOf is the same for clusters to which AKS offers the same versions.
func versionsOf(c ops.Cluster) string {
	return fmt.Sprintln(placeOf(&c), c.Version, c.LongTerm, seq.Distinct(seq.Map(c.Pools, func(p ops.Pool) string { return p.Version })))
}

func (r *fleetReads) share(ctx context.Context, fact sharedFact, request facts.Request) ops.Reading[any] {
	read := r.once(fact, func() ops.Reading[any] { return pacedReads{r.engine}.ReadAny(r.whole, fact.Source, request) })
	select {
	case <-read.done:
		return read.reading
	case <-ctx.Done():
		return ops.Reading[any]{Err: errs.From(ctx.Err())}
	}
}

// pacedReads wait for Azure's request limits, before the source's time limit begins.
type pacedReads struct{ engine *Engine }

func (r pacedReads) ReadAny(ctx context.Context, source facts.AnySource, request facts.Request) ops.Reading[any] {
	if err := r.engine.limits.Wait(ctx, request.Cluster.ID, requestsFor(source, request.Key)); err != nil {
		return ops.Reading[any]{Err: errs.From(err)}
	}
	return r.engine.facts.ReadAny(ctx, source, request)
}

// cluster reads a cluster. The copies of its pools in it have every setting, and spare the requests for the pools.
func (r *fleetReads) cluster(ctx context.Context, id ops.ClusterID) (ops.Cluster, error) {
	if err := r.engine.limits.Wait(ctx, id, pace.Requests{ARM: 1}); err != nil {
		return ops.Cluster{}, err
	}
	return r.engine.readWhole(ctx, id)
}

// connect keeps a cluster's Kubernetes connection open until it is released. If it fails, the plan's checks say why.
func (r *fleetReads) connect(ctx context.Context, c ops.Cluster) (release func()) {
	if !c.Stopped && !r.engine.Route(c.ID).UsesKubeconfig() {
		_ = r.engine.limits.Wait(ctx, c.ID, pace.Requests{AKS: 1}) // for the credential
	}
	if _, release, err := r.engine.connections.Open(ctx, c); err == nil {
		return release
	}
	return func() {}
}
