package diagnose

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func (c *inquiry) missingGPUs() (missing []fit.MissingGPU) {
	if !c.Kube.Known() {
		return nil
	}
	for _, nodes := range seq.Group(c.Kube.Value.Nodes, (*ops.Node).Group) {
		var replaced []string
		if r, found := c.Cluster.RotationOf(nodes[0].Pool); found {
			replaced = []string{r.Pool, r.Via}
		}
		missing = append(missing, fit.MissingGPUs(c.Kube.Value, nodes, replaced...)...)
	}
	return missing
}

// awaitsGPU reports whether the pod would run on a node of the pool, if that offered its GPU.
func (c *inquiry) awaitsGPU(pool string, pod *ops.Pod) bool {
	return slices.ContainsFunc(c.gpus, func(m fit.MissingGPU) bool { return m.Node.Pool == pool && slices.Contains(m.Wanted, pod) })
}

func (s poolInquiry) podsAwaitGPU() bool {
	return slices.ContainsFunc(s.demands, func(d demand) bool { return s.awaitsGPU(s.pool.Name, d.pods[0]) })
}

// noGPU does not wait for a node to grow old, because a second node would be no help meanwhile.
func (s poolInquiry) noGPU() *Cause {
	missing := seq.Filter(s.gpus, func(m fit.MissingGPU) bool { return m.Node.Pool == s.pool.Name })
	if len(missing) == 0 {
		return nil
	}
	cause := s.gpuCause(missing)
	if s.pool.Spec.Text(props.GPUDriver) == "None" {
		cause.Evidence = append(cause.Evidence, s.fromAzure("AKS installs no GPU driver on pool %s, so something else has to, such as the GPU Operator", s.pool.Name))
	}
	return &cause
}

func (c *inquiry) gpuCause(missing []fit.MissingGPU) Cause {
	first := missing[0].Node
	cause := Cause{
		ID: NoGPU, Nodes: seq.Map(missing, fit.MissingGPU.Name), Summary: fmt.Sprintf("Node %s of pool %s is Ready, but offers no GPU", first.Name, first.Group()),
		Fix: fmt.Sprintf("Check the GPU driver and the device plugin on the node, starting with `kubectl get pods -A --field-selector spec.nodeName=%s`. ", first.Name) +
			"AKS installs no device plugin by default. A new node can take several minutes to offer its GPU.",
	}
	if len(missing) > 1 {
		cause.Summary = fmt.Sprintf("Nodes %s of pool %s are Ready, but offer no GPU", txt.Enumerate(cause.Nodes, 2), first.Group())
	}
	for _, m := range missing[:min(len(missing), 6)] {
		cause.Evidence = append(cause.Evidence, c.fromKube("node %s joined %s ago, and has no GPU among its allocatable resources", m.Node.Name, txt.Brief(c.Now.Sub(m.Node.Created))))
	}
	if plugin := missing[0].Plugin; plugin != "" {
		cause.Evidence = append(cause.Evidence, c.fromKube("%s", plugin))
	}
	return cause
}
