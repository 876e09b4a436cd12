package diagnose

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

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
func (c *inquiry) autoProvisioningFindings() (findings []finding) {
	if missing := seq.Filter(c.gpus, func(m fit.MissingGPU) bool { return m.Node.Pool == "" }); len(missing) > 0 && c.asked == "" {
		findings = append(findings, finding{Cause: c.gpuCause(missing), urgent: slices.ContainsFunc(missing, func(m fit.MissingGPU) bool { return len(m.Wanted) > 0 })})
	}
	var waiting []demand
	for _, d := range c.demands {
		if !c.expectsNode(d) || c.hasFreePool(d) {
			continue
		}
		if cause := c.nodePoolObstacle(d); cause != nil {
			cause.Evidence = append(cause.Evidence, c.podEvidence(d)...)
			findings = append(findings, blocking(*cause, d))
		} else {
			waiting = append(waiting, d)
		}
	}
	if len(waiting) == 0 {
		return findings
	}
	cause := Cause{
		ID: AutoProvisioning, Summary: "Node auto-provisioning is expected to make nodes for " + txt.Enumerate(seq.Distinct(seq.Map(waiting, demand.name)), 3) + ", and has not yet",
		Evidence: []Evidence{c.fromAzure("the cluster's node provisioning mode is Auto")},
		Fix:      "A node usually takes a few minutes. If none comes, " + inspectNodePools,
	}
	for _, d := range waiting[:min(len(waiting), 6)] {
		cause.Evidence = append(cause.Evidence, c.podEvidence(d)...)
	}
	if slices.ContainsFunc(waiting, func(d demand) bool { return c.waited(d) > provisionTime }) {
		cause.Severity = ops.Failing
	}
	f := blocking(cause, waiting...)
	// A pool that the operator asked about has its own reasons first.
	f.urgent = !slices.ContainsFunc(waiting, func(d demand) bool { return slices.Contains(d.pools, c.asked) })
	return append(findings, f)
}

// provisionTime is well above the few minutes in which a node is usually made.
const provisionTime = 10 * time.Minute

const inspectNodePools = "look at `kubectl get nodeclaims` and `kubectl get events -A --field-selector source=karpenter-events`, " +
	"and compare the pods with the requirements and limits in `kubectl describe nodepools`."

// limitReached matches Karpenter's event, which also covers a limit that leaves less room than the smallest VM size needs.
var limitReached = regexp.MustCompile(`exceed limits for nodepool|limits have been exhausted`)

// nodePoolObstacle is why no NodePool can make a node for the pods, or nil if one may.
func (c *inquiry) nodePoolObstacle(d demand) *Cause {
	pod, all := d.oldest(), c.NodePools.Value
	read := func(format string, args ...any) Evidence {
		return evidence(facts.NodePools.Name, c.NodePools.At, format, args...)
	}
	suitable := seq.Filter(all, func(np ops.NodePool) bool { return fit.WhyNotNodePool(np, pod.PodShape) == "" })
	if c.NodePools.Known() && len(suitable) == 0 {
		cause := &Cause{
			ID: AutoProvisioning, Severity: ops.Failing, Brief: "no matching NodePool", Summary: "No NodePool of node auto-provisioning matches " + d.name(),
			Evidence: seq.Map(all, func(np ops.NodePool) Evidence {
				return read("NodePool %s: %s", np.Name, fit.WhyNotNodePool(np, pod.PodShape))
			}),
			Fix: "Create a NodePool that matches, or correct the pod's selector or tolerations. To follow the result, " + inspectNodePools,
		}
		if name := pod.NodeSelector[ops.NodePoolLabel]; name != "" && !slices.ContainsFunc(all, func(np ops.NodePool) bool { return np.Name == name }) {
			cause.Summary = fmt.Sprintf("Node auto-provisioning makes no node for %s: it selects NodePool %s, which does not exist", d.name(), txt.Clean(name))
		}
		return cause
	}
	cause := &Cause{
		ID: NodePoolLimit, Summary: "Node auto-provisioning is at its limit, and makes no node for " + d.name(),
		Fix: "Raise `spec.limits` of the NodePool with `kubectl edit nodepool`, or lower the requests of its pods.",
	}
	var full []string
	for _, np := range suitable {
		if limit := fit.LimitReached(np, pod.Requests); limit != "" {
			full, cause.Evidence = append(full, np.Name), append(cause.Evidence, read("NodePool %s %s", np.Name, limit))
		}
	}
	if len(full) > 0 {
		cause.Summary += ": NodePool " + txt.Enumerate(full, 3)
	}
	// A node counts against the limit from its launch, so the node that reached the limit may be this pod's.
	coming := c.waited(d) < startTime || slices.ContainsFunc(c.Kube.Value.AutoProvisioned(), func(n *ops.Node) bool {
		return slices.Contains(full, n.NodePool) && poolInquiry{inquiry: c}.starting(n)
	})
	refused := slices.ContainsFunc(c.Events.Value, func(e ops.KubeEvent) bool {
		return e.Namespace == pod.Namespace && e.Name == pod.Name && c.Now.Sub(e.At) < provisionTime && limitReached.MatchString(e.Message)
	})
	if refused || len(full) > 0 && len(full) == len(suitable) && !coming {
		return cause
	}
	return nil
}
