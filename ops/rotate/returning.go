package rotate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

var cordonTaint = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}

func toleratesCordon(p *ops.Pod) bool {
	_, keptAway := fit.Untolerated(p.PodShape, cordonTaint)
	return !keptAway && p.Moves() && !p.Bare()
}

// needsAvoidTaint reports whether ops.AvoidTaint would keep away a pod that a cordon does not.
func needsAvoidTaint(p *ops.Pod) bool {
	return toleratesCordon(p) && !slices.ContainsFunc(p.Tolerations, func(t corev1.Toleration) bool {
		return t.Key == "" && (t.Effect == "" || t.Effect == ops.AvoidTaint.Effect)
	})
}

func hasNodeName(k *ops.Kube, p *ops.Pod) bool {
	w := k.Workloads[p.Owner]
	return p.Moves() && w != nil && w.Template != nil && w.Template.Node != ""
}

func ignoresCordon(k *ops.Kube, p *ops.Pod) bool {
	return toleratesCordon(p) || p.NodeBound && p.Moves() || hasNodeName(k, p)
}

// returned reports whether a pod ignores the cordon and has come to its node since the drain began. The scheduler
// likes an empty node best, so evicting it again would only restart it: https://github.com/cilium/cilium/issues/28549
func returned(k *ops.Kube, p *ops.Pod, mark *ops.DrainAnnotation) bool {
	if p.Terminating || !ignoresCordon(k, p) {
		return false
	}
	if mark.Version == 1 {
		return !p.Created.Before(mark.Began)
	}
	return !slices.Contains(mark.Found, p.UID)
}

// leftBehind blocks the end of a drain while a pod has returned to one of the nodes without consent.
func (d drain) leftBehind() *Decision {
	if !d.returns {
		return nil
	}
	var all, unwelcome []*pod
	var missing ops.Consents
	for _, n := range d.outgoing {
		for _, p := range n.returned {
			name := p.workload.id.String()
			agreed := p.NodeBound || d.accept.Covers(ops.CheckReturningPod, name) || hasNodeName(d.kube, p.Pod) && d.accept.Covers(ops.CheckPodFit, name)
			if all = append(all, p); !agreed {
				unwelcome, missing = append(unwelcome, p), append(missing, ops.CheckReturningPod.For(name))
			}
		}
	}
	if len(unwelcome) == 0 {
		return needsConsent(all, d.accept)
	}
	p := unwelcome[0]
	stop := Decision{Verb: Blocked, Reason: fmt.Sprintf("pod %s ignores the cordon and has come back to %s, where it would run until the machine is gone", p, p.Node)}
	return new(stop.withRemedy(fmt.Sprintf("Narrow the tolerations of its %s or remove its nodeName", p.Owner.Kind), missing...))
}

// retire deletes machines until at most one has pods that came back, and lets their workloads recover in between.
// The empty machines go first, so that the pods cannot return to those. Once it is nil, the rest can go together.
func (d drain) retire(step ops.Step) *Decision {
	if !d.returns {
		return nil
	}
	pool, _ := d.seen.Cluster.Pool(d.scope.pool)
	if seq.Count(d.pools[pool.Name], func(n *node) bool { return n.Ready }) > pool.Count {
		// The pods of a machine that is gone count as Ready until its node does not.
		return d.decide("drain", Decision{Verb: Wait, Reason: "the nodes of deleted machines to be removed from Kubernetes", Remedy: "Delete them with `kubectl delete node`."})
	}
	var vacant, occupied []*node
	for _, n := range d.outgoing {
		if slices.ContainsFunc(n.returned, func(p *pod) bool { return p.Replaced() && !hasNodeName(d.kube, p.Pod) }) {
			occupied = append(occupied, n)
		} else if obstacle := d.checkReturnedPods(n); obstacle != nil {
			return obstacle
		} else {
			vacant = append(vacant, n)
		}
	}
	if len(occupied) == 0 {
		return nil
	}
	check := deletionGuard{step: step, opts: d.opts, accept: d.accept, memory: d.Memory}
	if len(vacant) > 0 {
		if deletion := check.deleteMachines(d.seen.Proof, names(vacant)); deletion != nil {
			return deletion
		}
	}
	if obstacle := d.checkReturnedPods(occupied[0]); obstacle != nil || len(occupied) == 1 {
		return obstacle
	}
	return cmp.Or(check.deleteMachines(d.seen.Proof, names(occupied[:1])), check.wait("Delete it with `kubectl delete node`.", "node %s to be removed from Kubernetes", occupied[0].Name))
}

// checkReturnedPods applies the rules of an eviction to the returned pods that would end with a node's machine.
func (d drain) checkReturnedPods(n *node) *Decision {
	c := &evictionRound{drain: d, states: map[*workload]*workloadState{}, spentNow: map[*ops.Budget]int{}}
	for _, p := range n.returned {
		t := c.stateOf(p.workload)
		// The annotations that recorded how the workload was may have gone with their machines.
		if whole := d.wanted(p.workload, t.need); t.have < whole && t.pods == 0 && d.recovering(p.workload, whole, timeout(d.opts)) {
			return d.decide(untimedStage, Decision{Verb: Wait, Reason: fmt.Sprintf("%s %s to recover: %d of %d available", p.Owner.Kind, p.Owner, t.have, whole)})
		}
		why := c.workloadHolds(p, t, false)
		if why == byRecovery && !t.recovering {
			why = notHeld
		}
		if why == notHeld && c.budgetRefuses(p) && !d.accept.Covers(ops.CheckBypassBudget, p.workload.id.String()) {
			why = byBudget
		}
		switch {
		case why == notHeld:
			c.take(p, t)
		case t.pods > 0 && !n.DrainAnnotation.Again:
			return d.begin(n) // too many have gathered here, and there are now fewer nodes to return to
		default:
			return d.decide("drain", d.explain(p, why))
		}
	}
	return nil
}
