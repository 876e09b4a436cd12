package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/follow"
	"akspool/ops/watch"
)

// The first answer waits only briefly for a slow cluster or activity log. Later ones have something on screen meanwhile.
const firstWait, laterWait = 5 * time.Second, 20 * time.Second

// Progress says how far the work on a pool has come, whoever does it. earlier is the last answer, if there is one.
func (e *Engine) Progress(ctx context.Context, cluster ops.Cluster, pool string, earlier follow.Progress) follow.Progress {
	return e.progress(ctx, &facts.Set{Cluster: cluster}, pool, earlier)
}

// progress reads what the set lacks. A source that does not answer in time counts as unreadable.
func (e *Engine) progress(ctx context.Context, set *facts.Set, pool string, earlier follow.Progress) follow.Progress {
	limit := laterWait
	if earlier.Activity == "" {
		limit = firstWait
	}
	for {
		set.Now = time.Now()
		p, wanted := follow.Of(set, pool, earlier), set.TakeWanted()
		if len(wanted) == 0 {
			return p
		}
		for _, id := range wanted {
			reading, err := watch.Within(ctx, limit, "the "+id.Source.Info().Name, func(ctx context.Context) (any, error) {
				return e.facts.ReadAny(ctx, id.Source, facts.Request{Cluster: set.Cluster, Key: id.Key}).Result()
			})
			set.Put(id, ops.ReadingOf(reading, e.Route(set.Cluster.ID).Advise(set.Cluster, err)))
		}
	}
}

// Glance is Progress for a screen. It returns the last answer at once, which is zero at first, and a snapshot follows the
// next. It uses the screen's own view of Kubernetes, and opens no watch.
func (e *Engine) Glance(cluster ops.Cluster, pool string, kube ops.Reading[*ops.Kube]) follow.Progress {
	if r, rotating := cluster.RotationOf(pool); rotating {
		pool = r.Pool
	}
	if kube.Value == nil || !kube.Value.Complete {
		kube = ops.Reading[*ops.Kube]{Err: kube.Err}
	}
	now, _ := cluster.Pool(pool)
	version := fmt.Sprint(now.State, now.ETag, now.Claimed, kube.Known(), kube.Err != nil)
	return e.runs.Others.Get(cluster.ID.Key()+"/"+pool, version, func(ctx context.Context, last follow.Progress) (p follow.Progress) {
		var bug error
		defer errs.Recover(e.opts.Log, &bug) // it is logged, and the screen goes without
		set := &facts.Set{Cluster: cluster}
		facts.Kubernetes.Put(set, "", kube)
		return e.progress(ctx, set, pool, last)
	}, e.publish)
}

// Track calls each with the progress of the work on a pool, until the work has ended or nobody is running it.
func (e *Engine) Track(ctx context.Context, cluster ops.Cluster, pool string, each func(now, earlier follow.Progress)) (follow.Progress, error) {
	var p follow.Progress
	for {
		earlier := p
		if p = e.Progress(ctx, cluster, pool, earlier); ctx.Err() != nil {
			return p, ctx.Err()
		}
		// One failed read of the Lease is no reason to stop following.
		if each(p, earlier); p.Activity != follow.Running && p.Activity != follow.Unknown {
			return p, nil
		}
		select {
		case <-ctx.Done():
			return p, ctx.Err()
		case <-time.After(cmp.Or(e.opts.Poll, 10*time.Second)):
		}
		if fresh, err := e.Read(ctx, cluster.ID); err != nil && !errs.Is(err, errs.Transient) {
			return p, err
		} else if err == nil && !fresh.Partial {
			cluster = fresh
		}
	}
}
