package run

import (
	"errors"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// refusedOutright reports whether Azure has answered a write, and would give the same answer again.
func refusedOutright(err error) bool {
	return err != nil && slices.Contains([]errs.Kind{errs.Remote, errs.Forbidden, errs.NotFound}, errs.From(err).Kind)
}

// runOrWithdraw undoes the claim if Azure refuses the first new pool. A pause would keep other changes away from a pool
// to which nothing has happened.
func (l *loop) runOrWithdraw() error {
	err := l.runToEnd()
	if l.refusedPool == nil || !errors.Is(err, l.refusedPool) || l.readPools() != nil {
		return err
	}
	in := *l.intent
	if l.seen.Cluster = l.cluster; !rotate.OnlyClaimed(in, l.seen) {
		return err
	}
	refusal := *errs.From(err)
	l.endStep(ops.RunFailed)
	l.failed, l.failingSince, l.next = nil, time.Time{}, func(seen rotate.Observed) rotate.Decision { return rotate.Withdraw(in, seen) }
	if failure := l.runToEnd(); failure != nil {
		return refusal.WithFix("%s", txt.Sentences(refusal.Fix, "The rotation's tags could not be removed: "+l.explain(failure).Summary()+"."))
	}
	l.endStep(ops.RunDone)
	l.update(func(run *ops.Run) { run.CanRollBack = false })
	l.withdrawn, refusal.Kind = true, errs.Remote
	refusal.Message = "Azure refused to create pool " + in.Via + ": " + refusal.Message
	return refusal.WithFix("%s", txt.Sentences(refusal.Fix, "Nothing was created, and pool "+in.Pool+" is as it was."))
}

// endStep gives the current step a state of its own, which neither the next step nor the run's end changes.
func (l *loop) endStep(state ops.RunState) {
	l.update(func(*ops.Run) {
		l.leave(state)
		l.current = -1
	})
}
