package rotate

import (
	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
)

var cordonTaint = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}

// returned reports whether a pod ignores the cordon and has come to its node since the drain began. The scheduler
// likes an empty node best, so evicting it again would only restart it: https://github.com/cilium/cilium/issues/28549
func returned(p *ops.Pod, n *ops.Node, accept ops.Consents) bool {
	if n.Mark == nil || n.Mark.Began.IsZero() || p.Created.Before(n.Mark.Began) {
		return false
	}
	_, keptAway := fit.Untolerated(p.PodShape, cordonTaint)
	return !keptAway && p.Moves() && !p.Bare() && !p.Terminating && unconsentedLoss(p, accept) == nil
}

// leftBehind blocks the end of a drain while a pod has returned to one of the nodes.
func leftBehind(accept ops.Consents, nodes ...*ops.Node) *Decision {
	if accept.CoversAll(ops.CheckReturningPod) {
		return nil
	}
	for _, n := range nodes {
		for _, p := range n.Pods {
			if returned(p, n, accept) {
				return blocked(orAccept("Narrow the tolerations of its "+p.Owner.Kind, ops.CheckReturningPod),
					"pod %s tolerates the cordon and has come back to %s, where it would run until the machine is gone", p, n.Name)
			}
		}
	}
	return nil
}
