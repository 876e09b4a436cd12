package drive

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"akspool/ops"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// A workload has five minutes by default while its pods are starting, and otherwise half a minute. A cluster has one
// minute to answer.
const startingPolls, failingPolls, unreachablePolls = 60, 6, 12

// look is the health gate. It fails if a workload of these clusters lacks pods that it had when the plan was made.
func (d *driver) look(clusters []ops.ClusterID) error {
	if d.schedule.Looked.IsZero() {
		d.show(rollout.Decision{Waiting: ops.Waiting{For: "the health gate", Since: time.Now()}})
	}
	found, failures := make([][]rollout.Unhealthy, len(clusters)), make([]error, len(clusters))
	var failed atomic.Bool
	var looking errgroup.Group
	looking.SetLimit(parallelClusters)
	for i, id := range clusters {
		looking.Go(func() error {
			if !failed.Load() {
				found[i], failures[i] = d.lookAt(id)
				failed.CompareAndSwap(false, len(found[i]) > 0)
			}
			return nil
		})
	}
	_ = looking.Wait() // the errors are in failures
	if unhealthy := slices.Concat(found...); len(unhealthy) > 0 {
		d.update(func(b *rollout.Board) { b.Unhealthy = unhealthy })
		return rollout.GateError(unhealthy)
	}
	for i, id := range clusters {
		switch err := errs.From(failures[i]); {
		case err == nil || d.ctx.Err() != nil || d.warned[id.Key()]:
		case err.Kind == errs.Bug:
			return err
		case d.plan.BaselineOf(id).Unwatched != "" || d.options.Accept.Covers(ops.CheckHealthGate, id.Name):
			d.warned[id.Key()] = true
			d.sayf(ops.EventWarning, "the health gate passes %s unseen, because its workloads cannot be read: %s", id.Name, err.Summary())
		default:
			return errs.Errorf(errs.Paused, "the health gate cannot read the workloads of %s: %s", id.Name, err.Summary()).
				WithFix("Apply the plan again when it can, or go on without them with %s.", ops.Consents{ops.CheckHealthGate.For(id.Name)}.Flags())
		}
	}
	return d.ctx.Err()
}

// lastLook follows the last wave, if this invocation has changed anything.
func (d *driver) lastLook() error {
	if !d.wrote || d.plan.Strategy == nil {
		return nil
	}
	d.schedule.Looked = time.Time{}
	err := d.look(d.schedule.ClustersOf(func(t rollout.Turn) bool { return !t.Excluded && !t.Elsewhere }))
	if d.lookedLast = d.ctx.Err() == nil; errs.Is(err, errs.Paused) {
		return errs.Errorf(errs.Remote, "the change is made, but %s", errs.From(err).Message).WithFix("`akspool why` looks for the cause, and `akspool undo` plans the way back.")
	}
	return err
}

// lookAt gives the workloads that have lacked pods from its start to the end of their grace period. One that recovers is
// cleared, so that a cluster in which something is always being deployed can pass.
func (d *driver) lookAt(id ops.ClusterID) (suspects []rollout.Unhealthy, err error) {
	defer errs.Recover(d.opts.Log, &err)
	baseline, patience := d.plan.BaselineOf(id), unreachablePolls
	if baseline.Unwatched != "" {
		patience = 0
	}
	err = d.opts.retry(d.ctx, patience, func() error {
		kube, release, err := d.open(id)
		if err != nil {
			return err
		}
		defer release()
		for began, first := time.Now(), true; ; first = false {
			view, err := connect.Await(d.ctx, kube, func(k *ops.Kube) bool { return k.Complete })
			if err != nil {
				return err
			}
			if first {
				began = time.Now()
			}
			suspects = seq.Filter(rollout.Lacking(id, view), func(u rollout.Unhealthy) bool {
				excused := slices.Contains(baseline.NotReady, u.Workload) || d.options.Accept.Covers(ops.CheckHealthGate, u.Workload)
				return !excused && (first || slices.ContainsFunc(suspects, func(was rollout.Unhealthy) bool { return was.Workload == u.Workload }))
			})
			overdue := seq.Filter(suspects, func(u rollout.Unhealthy) bool {
				return time.Since(began) >= d.opts.polls(startingPolls) || !u.Starting && time.Since(began) >= d.opts.polls(failingPolls)
			})
			if len(suspects) == 0 || len(overdue) > 0 {
				suspects = overdue
				return nil
			}
			if first {
				d.sayf(ops.EventProgress, "%s, and is given time to recover", suspects[0])
			}
			if err := sleep(d.ctx, d.opts.polls(1)); err != nil {
				return err
			}
		}
	})
	if err = cmp.Or(d.ctx.Err(), err); err != nil {
		return nil, err
	}
	return suspects, nil
}

// credentialLimits pace the looks in each subscription. A look takes a credential, and AKS allows a subscription 60 such
// requests at once and then one a second, which the runs need too.
func (o *Options) credentialLimits(p *rollout.Plan) map[string]*rate.Limiter {
	limits := map[string]*rate.Limiter{}
	for _, id := range p.Clusters() {
		limits[strings.ToLower(id.Subscription)] = rate.NewLimiter(rate.Every(o.polls(1)/4), 20)
	}
	return limits
}

func (d *driver) open(id ops.ClusterID) (connect.Kube, func(), error) {
	if err := d.credentials[strings.ToLower(id.Subscription)].Wait(d.ctx); err != nil {
		return nil, nil, err
	}
	cluster, err := d.opts.Cluster(d.ctx, id)
	if err != nil {
		return nil, nil, err
	}
	return d.opts.Connections.Open(d.ctx, cluster)
}
