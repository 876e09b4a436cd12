package drive

import (
	"cmp"
	"context"
	"time"

	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const (
	// replanned bounds the members of one subscription that are planned again before the first write. Each takes a few of the
	// 60 requests that AKS allows a subscription at once. Every member is planned again at its turn.
	replanned = 8
	// parallelClusters bounds how many clusters' pods are in memory at once.
	parallelClusters = 8
	// preflightPolls is how long an operator waits for a read that fails for a passing reason.
	preflightPolls = 6
)

// preflight reads where the members stand, and refuses what can be known to go wrong. The schedule is nil if nothing was read.
func (o *Options) preflight(ctx context.Context, p *rollout.Plan, options rollout.Options) (*rollout.Schedule, error) {
	s, err := rollout.NewSchedule(p, options)
	if err != nil {
		return nil, err
	}
	last := 0
	for _, t := range seq.Filter(s.Turns, rollout.Turn.InScope) {
		last = t.Wave
	}
	needed := func(t rollout.Turn) bool { return !t.Excluded && (!t.Elsewhere || t.Wave < last) }
	if err := o.retry(ctx, preflightPolls, func() error { return o.read(ctx, s, s.Where(needed)) }); err != nil {
		return nil, err
	}
	// A login that has rights to one cluster can do that cluster's part.
	o.glance(ctx, s, s.Where(func(t rollout.Turn) bool { return !needed(t) }))
	for i, t := range s.Turns {
		s.Turns[i].Retry = t.Stopped() && !t.Held
	}
	err = cmp.Or(s.CheckStart(), o.CheckAccess(s.ClustersOf(rollout.Turn.InScope), options))
	if err == nil {
		err = o.checkClusters(ctx, s)
	}
	if err == nil {
		err = o.replanFirst(ctx, s)
	}
	if errs.Is(err, errs.Refused) {
		err = errs.From(err).WithFix("%s", nothingWritten(errs.From(err).Fix))
	}
	return s, err
}

// read brings the standings of some members up to date. One that cannot be read stays as it was, and makes it fail.
func (o *Options) read(ctx context.Context, s *rollout.Schedule, which []int) error {
	standings, err := o.status(ctx, s.Plan, which)
	for at, i := range which {
		if standings[at].State != rollout.Unknown {
			note(&s.Turns[i], standings[at])
		}
	}
	return err
}

// glance is read for members that are left to others, and that count only as far as they can be seen.
func (o *Options) glance(ctx context.Context, s *rollout.Schedule, which []int) {
	standings, _ := o.status(ctx, s.Plan, which) // those that have failed are Unknown, with the reason
	for at, i := range which {
		note(&s.Turns[i], standings[at])
	}
}

func (o *Options) status(ctx context.Context, p *rollout.Plan, which []int) ([]rollout.Standing, error) {
	return o.Status(ctx, seq.Map(which, func(i int) rollout.Member { return p.Members[i] }))
}

func note(t *rollout.Turn, now rollout.Standing) {
	t.Standing, t.Retry = now, t.Retry && now.State != rollout.Waiting && now.State != rollout.Done
}

// checkClusters refuses a window that will not open and a change that would end this process, whichever wave they are in.
func (o *Options) checkClusters(ctx context.Context, s *rollout.Schedule) error {
	members := seq.Map(s.Where(rollout.Turn.InScope), func(i int) rollout.Member { return s.Plan.Members[i] })
	byCluster := seq.Group(members, func(m rollout.Member) string { return m.Target().Cluster.Key() })
	refusals := seq.Parallel(byCluster, parallelClusters, func(same []rollout.Member) error {
		if strategy := s.Plan.Strategy; strategy != nil {
			if _, err := o.NextOpening(ctx, *strategy, same[0].Target().Cluster); err != nil && !errs.Is(err, errs.Transient) {
				return err
			}
		}
		return o.CheckOwnPod(ctx, same)
	})
	return cmp.Or(ctx.Err(), cmp.Or(refusals...))
}

// replanFirst plans the members again that would start first, so that a new blocker refuses the rollout before any write.
func (o *Options) replanFirst(ctx context.Context, s *rollout.Schedule) error {
	var first []int
	for _, same := range seq.Group(s.Upcoming(), func(i int) string { return s.Turns[i].Cluster.Subscription }) {
		first = append(first, same[:min(len(same), replanned)]...)
	}
	refusals := seq.Parallel(seq.Distinct(first), parallelClusters, func(i int) error {
		return o.refusal(ctx, s.Plan, s.Plan.Members[i], s.Turns[i].State)
	})
	return cmp.Or(ctx.Err(), cmp.Or(refusals...))
}

// refusal is nil for a member that only has to wait, or that somebody else has begun meanwhile.
func (o *Options) refusal(ctx context.Context, p *rollout.Plan, m rollout.Member, was rollout.State) (bug error) {
	defer errs.Recover(o.Log, &bug)
	var err error
	// An operation may end between the plan and the look at the cluster, so a refusal counts the second time.
	for range 2 {
		if err = o.Replan(ctx, p.Agreed(m)); err == nil || errs.Is(err, errs.Transient) || errs.Is(err, errs.Conflict) {
			return nil
		}
		busy, _ := o.busyWith(ctx, m.Target().Cluster) // if that cannot be read, the refusal stands
		now, unread := o.Status(ctx, []rollout.Member{m})
		if busy != "" || unread == nil && now[0].State != was && now[0].State != rollout.Stale {
			return nil
		}
	}
	return cannotStart(p, m.Target(), err)
}

// retry repeats a read that fails for a passing reason, for up to so many polls.
func (o *Options) retry(ctx context.Context, polls int, read func() error) error {
	for since := time.Now(); ; {
		err := read()
		if !errs.Is(err, errs.Transient) {
			return err
		}
		wait := max(errs.From(err).RetryAfter, o.polls(1), time.Since(since)/4)
		if time.Since(since)+wait > o.polls(polls) {
			return err
		}
		if !pace.Sleep(ctx, wait) {
			return ctx.Err()
		}
	}
}

const unwritten = "Nothing was written."

func nothingWritten(fix string) string { return txt.Sentences(unwritten, withoutUnwritten(fix)) }
