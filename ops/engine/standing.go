package engine

import (
	"cmp"
	"context"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/pace"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// statusReads is the number of clusters that Status reads at a time.
const statusReads = 16

// Status reads from Azure where each member stands. The standings are in the order of the members. Those that could not be
// read are Unknown, and the error is that of the first.
func (e *Engine) Status(ctx context.Context, members []rollout.Member) ([]rollout.Standing, error) {
	standings, failures := make([]rollout.Standing, len(members)), make([]error, len(members))
	places := make([]int, len(members))
	for i := range places {
		places[i] = i
	}
	groups := seq.Group(places, func(i int) string { return members[i].Target().Cluster.Key() })
	judged := slices.Concat(seq.Parallel(groups, statusReads, func(group []int) []judgement {
		ofCluster := seq.Map(group, func(i int) rollout.Member { return members[i] })
		found, bug := e.standings(ctx, ofCluster)
		if bug != nil {
			return seq.Map(ofCluster, func(m rollout.Member) judgement { return unread(m, bug) })
		}
		return found
	})...)
	for n, i := range slices.Concat(groups...) {
		standings[i], failures[i] = judged[n].Standing, judged[n].err
	}
	return standings, cmp.Or(failures...)
}

// judgement is a member's course, or why it is Unknown.
type judgement struct {
	rollout.Course
	err error
}

// standings judges the members of one cluster. It reads the cluster, for which Azure has a limit per cluster, and its pools
// only where their copies in it say too little, because a whole subscription shares the limit for those.
// https://learn.microsoft.com/azure/aks/quotas-skus-regions#throttling-limits-on-aks-resource-provider-apis
func (e *Engine) standings(ctx context.Context, members []rollout.Member) (_ []judgement, bug error) {
	defer errs.Recover(e.opts.Log, &bug)
	id := members[0].Target().Cluster
	_ = e.limits.Wait(ctx, id, pace.Requests{ARM: 1}) // it fails only with ctx, and then so does the read
	cluster, err := e.readWhole(ctx, id)
	found := e.judge(ctx, cluster, err, members...)
	switch {
	case slices.ContainsFunc(found, func(j judgement) bool { return j.NeedsPools }):
		cluster, err = e.readWithPools(ctx, id)
	case slices.ContainsFunc(found, func(j judgement) bool { return j.State == rollout.Paused && !j.Held }):
		cluster, err = e.readWhole(ctx, id) // a rotation that has just ended has freed its Lease too
	default:
		return found, nil
	}
	return e.judge(ctx, cluster, err, members...), nil
}

// judge takes the outcome of a read of the members' cluster, and reads whatever else they need.
func (e *Engine) judge(ctx context.Context, cluster ops.Cluster, err error, members ...rollout.Member) []judgement {
	var found []judgement
	if gone(err) {
		return seq.Map(members, func(m rollout.Member) judgement {
			return judgement{Course: rollout.Course{Standing: m.Stands(rollout.Stale, "its cluster no longer exists")}}
		})
	}
	if err == nil {
		found, err = gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster}, func(set *facts.Set) ([]judgement, error) {
			return seq.Map(members, func(m rollout.Member) judgement {
				course, err := rollout.CourseOf(m, set)
				if err != nil {
					return unread(m, err)
				}
				return judgement{Course: course}
			}), nil
		}, nil)
	}
	if err != nil {
		return seq.Map(members, func(m rollout.Member) judgement { return unread(m, err) })
	}
	return found
}

// gone tells a deleted cluster from a subscription that this login cannot see.
func gone(err error) bool {
	return errs.Is(err, errs.NotFound) && errs.From(err).Code != "SubscriptionNotFound"
}

func unread(m rollout.Member, cause error) judgement {
	err := *errs.From(cause)
	standing := m.Stands(rollout.Unknown, "%s", err.Summary())
	err.Message = "the state of pool " + m.Target().String() + " is unknown: " + err.Message
	return judgement{rollout.Course{Standing: standing}, &err}
}

// prepare plans what is left of a member from a fresh read, and fails unless the member shows all of that. It writes nothing.
// The error is a Conflict if the member is done or running, and Paused if it is held before a deletion.
func (e *Engine) prepare(ctx context.Context, m rollout.Member) (ops.Plan, ops.Cluster, error) {
	cluster, found, err := e.courseOf(ctx, m)
	if err != nil {
		return ops.Plan{}, cluster, err
	}
	fresh, err := e.planOn(ctx, cluster, found.Next, planning{})
	if err == nil {
		err = cmp.Or(found.Covers(fresh), checkApplicable(fresh, fresh.Pending))
	}
	return fresh, cluster, err
}

// carryOn starts the run that takes a member from where it stands to its end, and returns the run's ID.
// Like Apply, it writes only what the member shows. It fails as prepare does.
func (e *Engine) carryOn(ctx context.Context, m rollout.Member, typedName string) (string, error) {
	m.TypedName = typedName
	return e.startRun(m.Approval, func() (ops.Plan, ops.Cluster, error) { return e.prepare(ctx, m) })
}

// Course reads where a member stands, and which change takes it to its end. It fails as prepare does, but plans nothing.
func (e *Engine) Course(ctx context.Context, m rollout.Member) (rollout.Course, error) {
	_, found, err := e.courseOf(ctx, m)
	return found, err
}

func (e *Engine) courseOf(ctx context.Context, m rollout.Member) (ops.Cluster, rollout.Course, error) {
	if err := e.limits.Wait(ctx, m.Target().Cluster, pace.Requests{AKS: 5, ARM: 14}); err != nil { // what a plan usually takes
		return ops.Cluster{}, rollout.Course{}, err
	}
	cluster, err := e.readWithPools(ctx, m.Target().Cluster)
	found := e.judge(ctx, cluster, err, m)[0]
	return cluster, found.Course, cmp.Or(found.err, found.Obstacle(), m.CheckConsents())
}
