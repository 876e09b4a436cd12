package run

import (
	"akspool/ops"
	"akspool/ops/txt"
)

// runSnapshot writes a pool snapshot. The write has the same result each time, so it is simply repeated if its reply is lost.
func (r *runner) runSnapshot(step ops.Step) result {
	r.enter(step, true)
	_, err := retryRead(r, func() (struct{}, error) {
		ctx, cancel := r.writeContext()
		defer cancel()
		return struct{}{}, r.opts.Azure.WriteSnapshot(ctx, r.cluster, step)
	})
	if err != nil {
		failure := *r.explain(err)
		failure.Fix = txt.Sentences(failure.Fix, "`akspool snapshots` shows the snapshots as they are now.")
		return result{state: ops.RunFailed, err: &failure}
	}
	verb := map[ops.StepKind]string{ops.PutSnapshot: "created", ops.PatchSnapshot: "tagged", ops.RemoveSnapshot: "deleted"}
	return result{state: ops.RunDone, outcome: verb[step.Kind] + " snapshot " + step.Resource}
}
