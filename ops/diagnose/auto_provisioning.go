package diagnose

import (
	"fmt"
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// expectsNode reports whether node auto-provisioning should make a node for the pods. It cannot for those that name a pool, and
// those that ask for the labels of a pool that suits them are taken to be meant for that pool.
func (c *inquiry) expectsNode(d demand) bool {
	if !c.Cluster.AutoProvisioning {
		return false
	}
	pod := d.pods[0]
	if pod.NodeSelector[fit.NameLabels[0]]+pod.NodeSelector[fit.NameLabels[1]] != "" {
		return false
	}
	return !slices.ContainsFunc(d.pools, func(name string) bool {
		pool, _ := c.Cluster.Pool(name)
		return c.awaitsGPU(name, pod) || fit.SelectsOn(pod.PodShape, slices.Collect(maps.Keys(pool.Spec.Pairs(props.Labels)))...)
	})
}

// autoProvisioningFindings reports the Pending workloads that no pool is about to grow for.
func (c *inquiry) autoProvisioningFindings(free map[string]bool) (findings []finding) {
	if missing := seq.Filter(c.gpus, func(m fit.MissingGPU) bool { return m.Node.Pool == "" }); len(missing) > 0 && c.asked == "" {
		findings = append(findings, finding{Cause: c.gpuCause(missing), urgent: slices.ContainsFunc(missing, func(m fit.MissingGPU) bool { return len(m.Wanted) > 0 })})
	}
	waiting := seq.Filter(c.demands, func(d demand) bool {
		return c.expectsNode(d) && !slices.ContainsFunc(d.pools, func(pool string) bool { return free[pool] })
	})
	if len(waiting) == 0 {
		return findings
	}
	cause := Cause{
		ID: AutoProvisioning, Summary: "Node auto-provisioning is expected to make nodes for " + txt.Enumerate(seq.Distinct(seq.Map(waiting, demand.name)), 3) + ", and has not yet",
		Evidence: []Evidence{c.fromAzure("the cluster's node provisioning mode is Auto")}, Effects: seq.Map(waiting, demand.String),
		Fix: "A node usually takes a few minutes. If none comes, look at `kubectl get nodeclaims` and `kubectl get events -A --field-selector source=karpenter-events`, " +
			"and compare the pods with the requirements and limits in `kubectl describe nodepools`.",
	}
	for _, d := range waiting[:min(len(waiting), 6)] {
		cause.Evidence = append(cause.Evidence, c.pendingEvidence(d)...)
	}
	if unready := seq.Filter(c.Kube.Value.AutoProvisioned(), func(n *ops.Node) bool { return !n.Ready }); len(unready) > 0 {
		cause.Evidence = append(cause.Evidence, c.fromKube("auto-provisioned, but not Ready: %s", txt.Enumerate(ops.NodeNames(unready), 6)))
	}
	// A pool that the operator asked about has its own reasons first.
	ownReasons := c.asked != "" && slices.ContainsFunc(waiting, func(d demand) bool { return slices.Contains(d.pools, c.asked) })
	return append(findings, finding{Cause: cause, urgent: !ownReasons})
}

// pendingEvidence includes the pod's newest event, because Karpenter says there why it made no node.
func (c *inquiry) pendingEvidence(d demand) []Evidence {
	pod := slices.MinFunc(d.pods, func(a, b *ops.Pod) int { return a.Created.Compare(b.Created) })
	text := fmt.Sprintf("pod %s has been Pending for %s", pod, txt.Brief(c.Now.Sub(pod.Created)))
	if len(d.pools) == 0 {
		text += ", and fits on no pool"
	}
	found := []Evidence{c.fromKube("%s", text)}
	if e, ok := seq.Find(c.Events.Value, func(e ops.KubeEvent) bool {
		return e.Kind == "Pod" && e.Namespace == pod.Namespace && e.Name == pod.Name
	}); ok {
		found = append(found, Evidence{Source: facts.Events.Name, Text: coded(e.Reason, e.Message), At: e.At})
	}
	return found
}
