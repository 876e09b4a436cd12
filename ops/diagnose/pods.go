package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// lowestPriority is the autoscaler's default cut-off: it adds no node for a pod below it.
// https://github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/FAQ.md
const lowestPriority = -10

// demand is a group of Pending pods of one workload that fit on the same pools.
type demand struct {
	pods  []*ops.Pod
	pools []string // those on whose new node the pods could run
}

func (d demand) name() string {
	if p := d.pods[0]; !p.Bare() {
		return p.Owner.Kind + " " + p.Owner.String()
	}
	return "pod " + d.pods[0].String()
}

func (d demand) String() string {
	if d.pods[0].Bare() {
		return d.name() + " is Pending"
	}
	return fmt.Sprintf("%s has %s", d.name(), txt.Plural(len(d.pods), "Pending pod"))
}

// whyNot is empty if the pod can run on a new node of any of the pool's sizes.
func (c *inquiry) whyNot(pool ops.Pool, pod *ops.Pod) (reason string) {
	if pool.Gateway() {
		return "it is a Gateway pool, which runs no workloads"
	}
	for _, part := range pool.Sizes() {
		size, _ := c.Sizes.Value.Find(part.Size) // without it, fit uses an existing node
		if reason = fit.WhyNot(c.Kube.Value, c.Cluster, pool, size, pod); reason == "" {
			break
		}
	}
	return reason
}

// pendingWorkloads groups the pods that the scheduler cannot place. A Pending pod that has a node is waiting
// for an image or a volume, and one that is tied to a node waits for that node. No new node would help either.
func (c *inquiry) pendingWorkloads() []demand {
	if !c.Kube.Known() {
		return nil
	}
	var demands []demand
	for _, p := range c.Kube.Value.Unbound {
		if p.Unschedulable == "" || p.Terminating || !p.Moves() || c.awaitsClaim(p) || c.nodeOf(p) != nil {
			continue
		}
		sibling := func(d demand) bool { return !p.Bare() && d.pods[0].Owner == p.Owner }
		at := slices.IndexFunc(demands, sibling)
		var pools []string
		// Replicas are alike, unless each has a volume of its own.
		if at < 0 || len(p.Claims) > 0 {
			pools = c.poolsFor(p)
			at = slices.IndexFunc(demands, func(d demand) bool { return sibling(d) && slices.Equal(d.pools, pools) })
		}
		if at < 0 {
			demands = append(demands, demand{pods: []*ops.Pod{p}, pools: pools})
		} else {
			demands[at].pods = append(demands[at].pods, p)
		}
	}
	return demands
}

// poolsFor returns the pools that can run the pod. It omits System pools if there is any other.
func (c *inquiry) poolsFor(pod *ops.Pod) []string {
	var user, system []string
	for _, pool := range c.Cluster.Pools {
		switch {
		case (pod.Priority < lowestPriority || c.whyNot(pool, pod) != "") && !c.awaitsGPU(pool.Name, pod):
		case pool.System() && pool.Name != c.asked:
			system = append(system, pool.Name)
		default:
			user = append(user, pool.Name)
		}
	}
	if len(user) > 0 {
		return user
	}
	return system
}

// podFindings reports the workloads that fit on no pool, even with more nodes. They are reported for any pool asked about.
func (c *inquiry) podFindings() []finding {
	homeless := seq.Filter(c.demands, func(d demand) bool { return len(d.pools) == 0 && !c.expectsNode(d) })
	return seq.Map(homeless, func(d demand) finding { return blocking(c.unschedulableCause(d), d) })
}

// unschedulableCause finds which of a pod's needs excludes it, by trying it without each.
func (c *inquiry) unschedulableCause(d demand) Cause {
	pod := d.pods[0]
	var cause Cause
	if pod.Priority < lowestPriority {
		cause.ID, cause.Summary = LowPriority, fmt.Sprintf("The autoscaler adds no node for %s: its priority is too low", d.name())
		cause.Evidence = []Evidence{c.fromKube("pod %s has priority %d, below %d", pod, pod.Priority, lowestPriority)}
		cause.Fix = "Give it a higher priority class, or scale a pool manually."
		return cause
	}
	for _, pool := range c.Cluster.Pools {
		cause.Evidence = append(cause.Evidence, c.fromKube("pool %s: %s", pool.Name, c.whyNot(pool, pod)))
	}
	cause.Evidence = append(cause.Evidence, c.waitEvidence(d))
	diskless, noRequests, shape := *pod, *pod, *pod.PodShape
	diskless.Claims = nil
	shape.Requests = ops.Resources{}
	noRequests.PodShape = &shape
	if pools := c.poolsFor(&diskless); len(pools) > 0 {
		cause.ID, cause.Summary = DiskZone, fmt.Sprintf("No pool has nodes where the volume of %s can attach", d.name())
		cause.Fix, cause.Offers = "Add a pool in the disk's zone, or move the data to a zone-redundant disk.", c.inZone(d, pools[0])
	} else if pools := c.poolsFor(&noRequests); len(pools) > 0 {
		cause.ID, cause.Summary = TooLarge, fmt.Sprintf("%s requests more than an empty node of any suitable pool has", d.name())
		cause.Fix, cause.Offers = "Lower its requests, or give it a larger VM size.", c.larger(d, pools[0])
	} else {
		cause.ID, cause.Summary = NoMatch, fmt.Sprintf("No pool matches %s", d.name())
		cause.Fix, cause.Offers = txt.Sentences("Correct the pod's selector or tolerations, or add a pool that matches.", matchingPool(pod.NodeSelector)), c.labelled(d)
	}
	return cause
}

// nodesNeeded returns how many more nodes of a pool the pods need, and at least one.
func (c *inquiry) nodesNeeded(pool ops.Pool, demands []demand) int {
	pods := slices.Concat(seq.Map(demands, func(d demand) []*ops.Pod { return d.pods })...)
	if len(pods) == 0 {
		return 1
	}
	size, _ := c.Sizes.Value.Find(pool.Size)
	left := func(nodes int) int {
		result := fit.Place(c.Kube.Value, pods, nil, fit.Nodes(c.Kube.Value, c.Cluster, pool, size, nodes))
		return len(result.Unplaced)
	}
	// More than one node for each pod and zone cannot help.
	most := min(len(pods)*cmp.Or(len(pool.Zones()), 1), 1000)
	best := left(most)
	return 1 + sort.Search(most-1, func(i int) bool { return left(i+1) <= best })
}
