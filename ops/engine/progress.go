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
	"akspool/ops/pace"
	"akspool/ops/txt"
	"akspool/ops/watch"
)

// The first answer waits only briefly for a slow cluster or activity log. Later ones have something on screen meanwhile.
const firstWait, laterWait = 5 * time.Second, 20 * time.Second

// Progress says how far the work on a pool has come, whoever does it. earlier is the last answer, if there is one.
func (e *Engine) Progress(ctx context.Context, cluster ops.Cluster, pool string, earlier follow.Progress) follow.Progress {
	return e.progress(ctx, &facts.Set{Cluster: cluster}, pool, earlier)
}

// progress does not take a free Lease for a stopped rotation until Azure, asked afterwards, still has its tags: a rotation
// that finishes frees the Lease too.
func (e *Engine) progress(ctx context.Context, set *facts.Set, pool string, earlier follow.Progress) follow.Progress {
	var confirmed string // a rotation's ID
	for {
		p := e.readProgress(ctx, set, pool, earlier)
		if doubtful := p.NewlyStopped(earlier) && p.ID != confirmed || p.Activity == follow.Idle && set.Cluster.Partial; !doubtful {
			return p
		}
		fresh, err := e.readWhole(ctx, set.Cluster.ID)
		if err != nil {
			if earlier.Activity != "" && earlier.Activity != follow.Idle {
				p = earlier
			}
			return p.Unread(pool, err)
		}
		if set.Cluster, confirmed = fresh, p.ID; p.Rotation != nil {
			pool = p.Rotation.Pool
		}
	}
}

// readWhole fails for a reply that lacks pools, which would look deleted.
func (e *Engine) readWhole(ctx context.Context, id ops.ClusterID) (ops.Cluster, error) {
	cluster, err := e.Read(ctx, id)
	if err == nil && cluster.Partial {
		err = errs.Errorf(errs.Transient, "its reply left out pools of cluster %s", id.Name)
	}
	return cluster, err
}

// readProgress reads what the set lacks. A source that does not answer in time counts as unreadable.
func (e *Engine) readProgress(ctx context.Context, set *facts.Set, pool string, earlier follow.Progress) follow.Progress {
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
	}, e.publish).Aged(time.Now())
}

// idleLimit is how long Track follows a rotation that shows no sign of work, if its Lease will never say who runs it.
const idleLimit = 3 * time.Minute

// Track calls each with the progress of the work on a pool, until the work has ended or nobody is running it.
func (e *Engine) Track(ctx context.Context, cluster ops.Cluster, pool string, each func(now, earlier follow.Progress)) (follow.Progress, error) {
	var earlier follow.Progress
	p, idleSince := e.Progress(ctx, cluster, pool, earlier), time.Now()
	for ctx.Err() == nil {
		if each(p, earlier); p.Activity != follow.Running && p.Activity != follow.Unknown {
			return p, nil
		}
		if p.Err == nil || p.Err.Kind == errs.Transient || p.Moves(earlier) {
			idleSince = time.Now()
		} else if time.Since(idleSince) >= idleLimit {
			return p, unfollowable(p)
		}
		if !pace.Sleep(ctx, cmp.Or(e.opts.Poll, 10*time.Second)) {
			return p, ctx.Err()
		}
		earlier = p
		switch fresh, err := e.readWhole(ctx, cluster.ID); {
		case err == nil:
			p = e.Progress(ctx, fresh, pool, earlier)
		case errs.Is(err, errs.Transient):
			p = earlier.Unread(pool, err)
		default:
			return p, err
		}
	}
	return p, ctx.Err()
}

func unfollowable(p follow.Progress) error {
	err, resume := *p.Err, ops.Change{Kind: ops.Resume, Cluster: p.Plan.Change.Cluster, Pool: p.Plan.Change.Pool}
	err.Message = fmt.Sprintf("the pools have been idle for %s, and whether anybody is working on %s is unknown: %s", txt.Brief(idleLimit), resume.Pool, err.Message)
	return err.WithFix("%s", txt.Sentences(err.Fix, "If nobody is, `"+resume.Command()+"` continues the work."))
}
