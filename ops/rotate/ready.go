package rotate

import (
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
)

// awaitNodes holds everything back until the incoming pool can take pods.
func (m move) awaitNodes() *Decision {
	if m.seen.Kube == nil || m.to == nil {
		return nil
	}
	// A pool that had the pods before may have dead nodes, which can be why it was being replaced.
	// Unless it has had to regrow, whether the pods fit on it is the test.
	if m.back && (m.in.Drain.Surge == 0 || m.to.State.Broken()) {
		return nil
	}
	ready := 0
	var late, withoutGPU *node
	var daemon ops.WorkloadID
	excused := sync.OnceValue(m.excusedDaemons)
	for _, n := range m.seen.Memory.pools[m.to.Name] {
		if !n.usable || n.cordoned && !m.back {
			continue
		}
		awaited := func(id ops.WorkloadID) bool {
			return m.seen.Kube.Workloads[id] != nil && !m.in.Accept.Covers(ops.CheckHealthGate, id.String()) && !excused()[id]
		}
		if at := slices.IndexFunc(m.missingDaemons(n), awaited); at >= 0 {
			late, daemon = n, n.daemons[at]
		} else if !m.back && m.seen.Memory.lacksGPU(n) && !m.in.Accept.Covers(ops.CheckHealthGate, m.in.Pool) {
			withoutGPU = n
		} else {
			ready++
		}
	}
	want := m.wanted()
	if ready >= want {
		return nil
	}
	step := line(ops.AwaitNodes, "ready", m.to.Name, "Wait until the nodes of %s are Ready, with their DaemonSets", m.to.Name)
	step.Estimate = ops.EstimateReady
	wait := Decision{
		Verb: Wait, Step: step, Stage: step.Key, Timeout: timeout(m.in.Drain), Finished: ready, Total: want,
		Reason: fmt.Sprintf("the nodes of %s: %d of %d Ready", m.to.Name, ready, want), Remedy: "See `akspool why`, or resume with a lower --node-count.",
	}
	if late != nil {
		wait.Reason += fmt.Sprintf("; DaemonSet %s is not yet running on %s", daemon, late.Name)
		wait = wait.withRemedy("Repair the DaemonSet", ops.CheckHealthGate.For(daemon.String()))
	} else if withoutGPU != nil {
		wait.Reason += fmt.Sprintf("; node %s offers no GPU yet", withoutGPU.Name)
		wait = wait.withRemedy("Check the node's GPU driver and device plugin", ops.CheckHealthGate.For(m.in.Pool))
	}
	return &wait
}

// lacksGPU reports whether a new node does not offer its GPU, although the pool that is being drained does offer GPUs.
func (c *clusterIndex) lacksGPU(n *node) bool {
	return fit.WithholdsGPU(n.Node) && slices.ContainsFunc(c.pools[c.scope.pool], func(old *node) bool { return fit.OffersGPU(old.Node) })
}

// hasStartupTaint reports whether a node still has a taint that a controller lifts a moment after it is Ready or uncordoned.
// https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/#taint-nodes-by-condition
func hasStartupTaint(n *ops.Node) bool {
	return slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool {
		switch t.Key {
		case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeNetworkUnavailable, "node.cloudprovider.kubernetes.io/uninitialized":
			return true
		}
		return t.Key == corev1.TaintNodeUnschedulable && !n.Cordoned
	})
}

// excusedDaemons have pods on the outgoing pool and none of them Ready: the new nodes are not what breaks them.
func (m move) excusedDaemons() map[ops.WorkloadID]bool {
	excused := map[ops.WorkloadID]bool{}
	for _, n := range m.seen.Memory.outgoing {
		for _, p := range n.Pods {
			if p.Moves() || !n.Ready {
				continue
			}
			soFar, seen := excused[p.Owner]
			excused[p.Owner] = !p.Ready && (soFar || !seen)
		}
	}
	return excused
}

func (m move) missingDaemons(n *node) []ops.WorkloadID {
	if !n.daemonsKnown {
		n.daemonsKnown, n.daemons = true, slices.DeleteFunc(fit.Daemons(m.seen.Kube, n.Node), func(daemon ops.WorkloadID) bool {
			return slices.ContainsFunc(n.Pods, func(p *ops.Pod) bool { return p.Owner == daemon && p.Ready })
		})
	}
	return n.daemons
}
