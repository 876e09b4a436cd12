package run

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// runIntent runs or resumes a change that keeps its state in a pool's tags, such as a rotation.
func (r *runner) runIntent() result {
	in := *r.plan.Intent
	l := &loop{runner: r, intent: &in, seen: rotate.Observed{Phase: rotate.Amending, Basis: r.cluster, Shown: r.plan.Steps}}
	if in.ID == "" {
		in.ID, in.By, l.seen.Phase = r.id, r.plan.Author, rotate.Unclaimed
	}
	// A failed pool is tried again only if the plan said so.
	l.seen.Retry = slices.ContainsFunc(r.plan.Steps, func(s ops.Step) bool { return strings.HasPrefix(s.Key, rotate.RetryKey) })
	l.next = func(seen rotate.Observed) rotate.Decision {
		l.seen.Phase = seen.Phase.Advance(in, seen.Cluster)
		seen.Phase = l.seen.Phase
		rotation, found := rotate.Find(in, seen.Cluster)
		r.update(func(run *ops.Run) { run.CanRollBack = found && rotation.CanRollBack() && in.Direction != ops.Back })
		return rotate.Next(in, seen)
	}
	err := l.runWithLease(in.Pool, in.UsesLease())
	if l.withdrawn {
		return result{state: ops.RunFailed, err: errs.From(err)}
	}
	// Going back to a pool that was Failed leaves it Failed.
	if err == nil && l.failed != nil && in.Direction != ops.Back {
		err = l.failed
	}
	if err != nil {
		return l.interrupted(in, err)
	}
	return result{state: ops.RunDone, outcome: r.withWorseImpact(r.describeOutcome(in))}
}

// runWithLease connects to Kubernetes if the run uses it, and holds the named pool's Lease throughout.
func (l *loop) runWithLease(leased string, usesKube bool) (err error) {
	defer errs.Recover(l.opts.Log, &err)
	if !usesKube {
		return l.runOrWithdraw()
	}
	disconnect, err := l.connect()
	if err != nil {
		return err
	}
	defer disconnect()
	if leased != "" {
		release, refusal := l.lease(leased)
		if refusal != nil {
			return refusal
		}
		defer release()
		defer func() { l.noteStop(err) }()
	}
	l.memory = &rotate.Memory{}
	l.seen.Memory = l.memory
	if l.plan.Has(ops.EvictPods) {
		l.seen.Sizes = gather.Read(l.ctx, l.opts.Facts, facts.Sizes, facts.Request{Cluster: l.cluster}).Value // the plan has already reported a failed read
	}
	defer l.update(func(run *ops.Run) { run.Impact = l.seen.Memory.Impact(l.plan.Impact) })
	return l.runOrWithdraw()
}

// noteStop keeps the reason for the Lease's last report, if there is a rotation left for someone to take over.
func (l *loop) noteStop(err error) {
	if err == nil || l.intent == nil {
		return
	}
	if _, unfinished := rotate.Find(*l.intent, l.cluster); unfinished {
		reason := l.explain(err).Summary()
		l.update(func(*ops.Run) { l.stopReason = reason })
	}
}

// describeOutcome is the outcome of an intent that has reached its end.
func (r *runner) describeOutcome(in ops.Intent) string {
	pool, _ := r.cluster.Pool(rotate.Survivor(in))
	state := fmt.Sprintf("%s has %d x %s, autoscaler %s", pool.Name, pool.Count, pool.Size, pool.Autoscaler)
	if pool.State.Broken() {
		state += ", and is " + string(pool.State)
	}
	for _, name := range []string{in.Pool, in.Via} {
		if _, exists := r.cluster.Pool(name); exists && name != pool.Name {
			state += "; pool " + name + " does not have the rotation's tags, and was left unchanged"
		}
	}
	switch {
	case in.Direction == ops.Back:
		return "rolled back: " + state
	case in.Goal == ops.DeleteGoal:
		return "deleted pool " + in.Pool
	case in.Goal == ops.RestartAutoscaler:
		return "restarted the autoscaler: " + state
	}
	return "rotation complete: " + state
}

// withWorseImpact prefixes the outcome with the workloads that were affected worse than planned.
func (r *runner) withWorseImpact(outcome string) string {
	var worse []string
	for _, i := range r.snapshot().Impact {
		if i.Worse != "" {
			worse = append(worse, i.Workload+" "+i.Worse)
		}
	}
	if worse == nil {
		return outcome
	}
	return fmt.Sprintf("worse than planned: %s; %s", txt.Enumerate(worse, 3), outcome)
}

// interrupted is the result of an intent that stopped early. The run is paused if there may be tags to resume from.
func (l *loop) interrupted(in ops.Intent, cause error) result {
	err := *l.explain(cause)
	rotation, found := rotate.Find(in, l.cluster)
	mayBeClaimed := l.wrote && l.seen.Phase == rotate.Unclaimed && slices.Contains([]errs.Kind{errs.Paused, errs.Transient, errs.SignIn, errs.Bug}, err.Kind)
	switch {
	case !l.wrote && (err.Kind == errs.Refused || !found && (err.Kind == errs.Paused || err.Kind == errs.Remote)):
		err.Kind = errs.Refused
		return result{state: ops.RunFailed, err: &err}
	case !found && !mayBeClaimed && err.Kind != errs.Paused:
		err.Fix = txt.Sentences(err.Fix, l.podCounts(in))
		return result{state: ops.RunFailed, err: &err, offers: l.optionsWithoutTags(in)}
	}
	if err.Kind == errs.SignIn || err.Kind == errs.Transient || slices.ContainsFunc(l.cluster.Pools, func(p ops.Pool) bool { return p.Claimed && p.State.Busy() }) {
		err.Fix = txt.Sentences(err.Fix, "Azure may still be working on the last step.")
	}
	offers := l.recoveryOptions(in, rotation)
	err.Kind = errs.Paused
	err.Fix = txt.Sentences(err.Fix, l.describePodLocation(rotation), l.describeCordoned(), "Resume with: "+offers[0].Change.Command())
	return result{state: ops.RunPaused, err: &err, offers: offers}
}

// recoveryOptions returns the offers for a paused intent. The first is to resume it.
func (l *loop) recoveryOptions(in ops.Intent, rotation ops.Rotation) []ops.Offer {
	offers := []ops.Offer{l.offer(ops.Resume, "Resume")}
	if l.seen.Phase == rotate.Amending {
		offers[0].Change = l.plan.Change // its options are not stored in the tags yet
	}
	if rotation.Untagged != nil && in.Direction == ops.Back {
		offers[0] = l.offer(ops.Rollback, "Roll back") // the direction was lost with the tags
	}
	offers = l.withConsents(offers[0])
	if (rotation.CanRollBack() || rotation.Untagged != nil && l.kube != nil) && in.Direction != ops.Back {
		offers = append(offers, l.offer(ops.Rollback, "Roll back"))
	}
	if rotation.CanKeep() && in.Direction == ops.Forward {
		offers = append(offers, l.offer(ops.Keep, "Keep %s and end the rotation", in.Via))
	}
	for i := range offers {
		offers[i].Change.Pool = in.Pool
	}
	return offers
}

// optionsWithoutTags are for a rotation whose tags are gone from both pools, while nodes still have its annotation.
func (l *loop) optionsWithoutTags(in ops.Intent) []ops.Offer {
	if l.seen.Kube == nil {
		return nil
	}
	var marked []string
	var pool string
	for _, n := range l.seen.Kube.Nodes {
		if n.DrainAnnotation != nil && n.DrainAnnotation.Owner == in.ID {
			marked, pool = append(marked, n.Name), n.Pool
		}
	}
	if marked == nil {
		return nil
	}
	on, back := l.offer(ops.Delete, "Continue by draining and deleting %s", pool), l.offer(ops.Uncordon, "Uncordon %s and keep both pools", pool)
	on.Change.Pool, back.Change.Pool, back.Change.Nodes = pool, pool, marked
	return []ops.Offer{back, on}
}

// withConsents returns the offer and, if the run stopped because consents are missing, a copy that includes them.
func (l *loop) withConsents(on ops.Offer) []ops.Offer {
	if len(l.needs) == 0 {
		return []ops.Offer{on}
	}
	agreed := ops.Offer{Label: on.Label + " with " + l.needs.Flags(), Change: on.Change}
	agreed.Change.Accept = on.Change.Accept.With(l.needs...)
	return []ops.Offer{on, agreed}
}

// podCounts says how many pods each pool has, for when the tags do not show where they are.
func (l *loop) podCounts(in ops.Intent) string {
	var counts []string
	for _, name := range []string{in.Pool, in.Via} {
		if _, exists := l.cluster.Pool(name); exists && l.seen.Kube != nil {
			counts = append(counts, name+" has "+txt.Plural(l.seen.Kube.PodsOn(name), "pod"))
		}
	}
	if counts == nil {
		return ""
	}
	return "Pool " + strings.Join(counts, ", and ") + "."
}

func (l *loop) describePodLocation(r ops.Rotation) string {
	if _, exists := l.cluster.Pool(r.Via); r.Untagged != nil || exists && r.TemporaryPool == nil && r.FinalPool == nil {
		return l.podCounts(r.Intent)
	}
	if r.OriginalPool != nil || r.TemporaryPool == nil {
		return ""
	}
	if r.FinalPool == nil || r.FinalPool.State.Broken() {
		return fmt.Sprintf("The original pool is gone, and its pods are on %s.", r.Via)
	}
	return fmt.Sprintf("The original pool is gone, and pods are moving from %s to the new %s.", r.Via, r.Pool)
}

// describeCordoned says how many nodes a paused run leaves cordoned.
func (r *runner) describeCordoned() string {
	run := r.snapshot()
	if run.Kube == nil {
		return ""
	}
	closed := seq.Count(run.Kube.NodesOf(run.From), func(n *ops.Node) bool { return n.Cordoned })
	if closed == 0 {
		return ""
	}
	return fmt.Sprintf("Still cordoned: %s of %s.", txt.Plural(closed, "node"), run.From)
}
