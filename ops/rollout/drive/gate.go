package drive

import (
	"slices"
	"sync/atomic"
	"time"

	"akspool/ops"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// A workload has five minutes by default while its pods are starting, and otherwise half a minute. New nodes have half an
// hour, as in a run. A cluster has one minute to answer.
const startingPolls, failingPolls, nodePolls, unreachablePolls = 60, 6, 360, 12

// look is the health gate. It fails if a workload of these clusters lacks pods that it had when the plan was made, or a pool its new nodes.
func (d *driver) look(clusters []ops.ClusterID) error {
	type sight struct {
		unhealthy []rollout.Unhealthy
		err       error
	}
	var failed atomic.Bool
	sights := seq.Parallel(clusters, parallelClusters, func(id ops.ClusterID) (s sight) {
		if !failed.Load() {
			s.unhealthy, s.err = d.lookAt(id)
			failed.CompareAndSwap(false, len(s.unhealthy) > 0)
		}
		return s
	})
	if failed.Load() {
		unhealthy := slices.Concat(seq.Map(sights, func(s sight) []rollout.Unhealthy { return s.unhealthy })...)
		d.update(func(b *rollout.Board) { b.Unhealthy, b.Asks = unhealthy, rollout.GateConsents(unhealthy) })
		return rollout.GateError(unhealthy)
	}
	for i, id := range clusters {
		switch err := errs.From(sights[i].err); {
		case err == nil || d.ctx.Err() != nil || d.warned[id.Key()]:
		case err.Kind == errs.Bug:
			return err
		case d.mayBeUnseen(id):
			d.warned[id.Key()] = true
			d.sayf(ops.EventWarning, "the health gate passes %s unseen, because its workloads cannot be read: %s", id.Name, err.Summary())
		default:
			d.update(func(b *rollout.Board) { b.Asks = ops.Consents{ops.CheckHealthGate.For(id.Name)} })
			return errs.Errorf(errs.Paused, "the health gate cannot read the workloads of %s: %s", id.Name, err.Summary()).
				WithFix("Apply the plan again when it can, or go on without them with %s.", ops.Consents{ops.CheckHealthGate.For(id.Name)}.Flags())
		}
	}
	return d.ctx.Err()
}

// lastLook follows the last wave. It does so even if nothing was left to write, or a retry in CI would turn its failure into success.
func (d *driver) lastLook() error {
	if d.plan.Strategy == nil || len(d.plan.Members) == 0 {
		return nil
	}
	d.show(rollout.Decision{Waiting: ops.Waiting{For: "the health gate after the last pool", Since: time.Now()}})
	err := d.look(d.schedule.ClustersOf(func(t rollout.Turn) bool { return !t.Excluded && !t.Elsewhere }))
	if d.lookedLast = d.ctx.Err() == nil; errs.Is(err, errs.Paused) {
		return errs.Errorf(errs.Remote, "the change is made, but %s", errs.From(err).Message).
			WithFix("%s `akspool why` looks for the cause, and `akspool undo` plans the way back.", errs.From(err).Fix)
	}
	return err
}

// lookAt gives the workloads of a cluster that fail the gate.
func (d *driver) lookAt(id ops.ClusterID) (unhealthy []rollout.Unhealthy, err error) {
	defer errs.Recover(d.opts.Log, &err)
	var cluster ops.Cluster
	err = d.opts.retry(d.ctx, outagePolls, func() (err error) {
		cluster, err = d.opts.Cluster(d.ctx, id)
		return err
	})
	if err != nil {
		return nil, err
	}
	patience := unreachablePolls
	if d.mayBeUnseen(id) {
		patience = 0
	}
	err = d.opts.retry(d.ctx, patience, func() (err error) {
		if err = d.opts.Limits.Wait(d.ctx, id, pace.Requests{AKS: 1, ARM: 1}); err == nil { // for the credential
			unhealthy, err = d.watch(cluster)
		}
		return err
	})
	return unhealthy, err
}

func (d *driver) mayBeUnseen(id ops.ClusterID) bool {
	return d.plan.BaselineOf(id).Unwatched != "" || d.options.Accept.Covers(ops.CheckHealthGate, id.Name)
}

// watch gives the workloads that lack pods from now to the end of their grace period. One that recovers is cleared, so that a
// cluster in which something is always being deployed can pass.
func (d *driver) watch(cluster ops.Cluster) ([]rollout.Unhealthy, error) {
	kube, release, err := d.opts.Connections.Open(d.ctx, cluster)
	if err != nil {
		return nil, err
	}
	defer release()
	baseline := d.plan.BaselineOf(cluster.ID)
	done := d.schedule.Where(func(t rollout.Turn) bool { return t.Cluster.Is(cluster.ID) && !t.Excluded })
	lacking := func(matters func(rollout.Unhealthy) bool) ([]rollout.Unhealthy, error) {
		view, err := connect.Await(d.ctx, kube, func(k *ops.Kube) bool { return k.Complete })
		if err != nil {
			return nil, err
		}
		found := seq.Filter(rollout.Lacking(cluster.ID, view), func(u rollout.Unhealthy) bool { return !baseline.Excuses(u) })
		for _, i := range done {
			if pool, lacks := d.plan.Members[i].LackingNodes(cluster, view); lacks {
				found = append(found, pool)
			}
		}
		return seq.Filter(found, matters), nil
	}
	suspects, err := lacking(func(u rollout.Unhealthy) bool { return !d.options.Accept.Covers(ops.CheckHealthGate, u.Workload) })
	if len(suspects) > 0 {
		d.sayf(ops.EventProgress, "%s, and is given time to recover", suspects[0])
	}
	overdue := func(since time.Time) bool {
		return slices.ContainsFunc(suspects, func(u rollout.Unhealthy) bool { return time.Since(since) >= d.opts.polls(gracePolls(u)) })
	}
	for began := time.Now(); len(suspects) > 0 && !overdue(began); {
		if !pace.Sleep(d.ctx, d.opts.polls(1)) {
			return nil, d.ctx.Err()
		}
		names := seq.Map(suspects, func(u rollout.Unhealthy) string { return u.Workload })
		suspects, err = lacking(func(u rollout.Unhealthy) bool { return slices.Contains(names, u.Workload) })
	}
	return suspects, err
}

func gracePolls(u rollout.Unhealthy) int {
	switch {
	case u.IsPool:
		return nodePolls
	case u.Starting:
		return startingPolls
	}
	return failingPolls
}
