package engine

import (
	"context"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/watch"
)

// sourcePatience is how long a plan or a diagnosis waits for a side API before it goes on without.
const sourcePatience = 20 * time.Second

// gathering reads the sources of one set of facts concurrently. Only its owner's goroutine touches the facts.
type gathering struct {
	engine   *Engine
	ctx      context.Context // a gathering is one call
	cancel   context.CancelFunc
	facts    ops.Facts
	awaited  int
	arrivals chan func()
	readers  sync.WaitGroup
}

func (e *Engine) gather(ctx context.Context, cluster ops.Cluster) *gathering {
	ctx, cancel := context.WithCancel(ctx)
	return &gathering{engine: e, ctx: ctx, cancel: cancel, arrivals: make(chan func()), facts: ops.Facts{
		Cluster: cluster, Subnets: map[string]ops.Reading[ops.SubnetUsage]{}, Machines: map[string]ops.Reading[[]ops.Machine]{},
	}}
}

// start reads a source. keep gets a reading that is still loading now, and the real one on the owner's goroutine.
func start[T any](g *gathering, keep func(ops.Reading[T]), read func(context.Context) ops.Reading[T]) {
	keep(ops.Reading[T]{})
	g.awaited++
	g.readers.Go(func() {
		reading := read(g.ctx)
		select {
		case g.arrivals <- func() { keep(reading) }:
		case <-g.ctx.Done():
		}
	})
}

// fetch is start for a source that must answer within sourcePatience.
func fetch[T any](g *gathering, what string, keep func(ops.Reading[T]), read func(context.Context) (T, error)) {
	start(g, keep, func(ctx context.Context) ops.Reading[T] {
		return reading(watch.Within(ctx, sourcePatience, what, read))
	})
}

func into[T any](place *ops.Reading[T]) func(ops.Reading[T]) {
	return func(r ops.Reading[T]) { *place = r }
}

func reading[T any](value T, err error) ops.Reading[T] {
	if err != nil {
		return ops.Reading[T]{Err: errs.From(err)}
	}
	return ops.Reading[T]{Value: value, At: time.Now()}
}

// conclude judges the facts once every source has answered or failed, and for progress each time that one does.
func conclude[T any](g *gathering, judge func(ops.Facts) (T, error), progress func(T)) (result T, err error) {
	defer g.readers.Wait()
	defer g.cancel()
	for g.ctx.Err() == nil {
		if g.awaited == 0 || progress != nil {
			g.facts.Now = time.Now()
			if result, err = judge(g.facts); err != nil || g.awaited == 0 {
				return result, err
			}
			progress(result)
		}
		g.receive()
	}
	return result, g.ctx.Err()
}

// receive waits for one source, and takes all others that are ready with it.
func (g *gathering) receive() {
	select {
	case keep := <-g.arrivals:
		for {
			g.awaited--
			keep()
			select {
			case keep = <-g.arrivals:
			default:
				return
			}
		}
	case <-g.ctx.Done():
	}
}

// kube calls then, if it is not nil, once the pods are known.
func (g *gathering) kube(then func(*ops.Kube)) {
	cluster := g.facts.Cluster
	start(g, func(r ops.Reading[*ops.Kube]) {
		if g.facts.Kube = r; r.Known() && then != nil {
			then(r.Value)
		}
	}, func(ctx context.Context) ops.Reading[*ops.Kube] { return reading(g.engine.Kube(ctx, cluster)) })
}

func (g *gathering) drainRights() {
	cluster := g.facts.Cluster
	fetch(g, "the login's rights", into(&g.facts.MissingToDrain), func(ctx context.Context) ([]string, error) {
		return withKube(ctx, g.engine, cluster, func(kube Kube, ctx context.Context) ([]string, error) {
			_, drain, err := kube.MissingRights(ctx)
			return drain, err
		})
	})
}

func (g *gathering) sizes(wanted string) {
	cluster := g.facts.Cluster
	start(g, into(&g.facts.Sizes), func(ctx context.Context) ops.Reading[ops.Sizes] { return g.engine.sizes(ctx, cluster, wanted) })
}

func (g *gathering) quotas() {
	cluster := g.facts.Cluster
	fetch(g, "the quota", into(&g.facts.Quotas), func(ctx context.Context) (ops.Quotas, error) {
		return g.engine.opts.Azure.Quotas(ctx, cluster.ID.Subscription, cluster.Location)
	})
}

func (g *gathering) subnet(id string) {
	cluster := g.facts.Cluster
	fetch(g, "the subnet's usage", func(r ops.Reading[ops.SubnetUsage]) { g.facts.Subnets[id] = r },
		func(ctx context.Context) (ops.SubnetUsage, error) {
			return g.engine.opts.Azure.Subnet(ctx, cluster, id)
		})
}

func (g *gathering) machines(pool string) {
	id := g.facts.Cluster.ID
	start(g, func(r ops.Reading[[]ops.Machine]) { g.facts.Machines[pool] = r },
		func(ctx context.Context) ops.Reading[[]ops.Machine] { return reading(g.engine.Machines(ctx, id, pool)) })
}

func (g *gathering) upgrades(pool string) {
	id := g.facts.Cluster.ID
	start(g, into(&g.facts.Upgrades), func(ctx context.Context) ops.Reading[ops.Upgrades] {
		return reading(g.engine.Upgrades(ctx, id, pool))
	})
}
