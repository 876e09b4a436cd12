package diagnose

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The rules in this file find machines that exist but cannot run pods.

// joinTime is the autoscaler's default limit for a new machine to become a Ready node.
const joinTime = 15 * time.Minute

func (s poolInquiry) allNodes() []*ops.Node {
	if !s.Kube.Known() {
		return nil
	}
	return s.Kube.Value.NodesOf(s.pool.Name)
}

// nodes leaves out those that the pool has deallocated. In any other pool, a VM that is switched off is a fault.
func (s poolInquiry) nodes() []*ops.Node {
	if s.pool.Deallocates() {
		return ops.Running(s.allNodes())
	}
	return s.allNodes()
}

// starting reports whether a node is still within its time to become Ready. A deallocated VM comes back as its old node.
func (s poolInquiry) starting(n *ops.Node) bool {
	return neverReady(n) && s.Now.Sub(n.Created) < joinTime || s.pool.Deallocates() && s.Now.Sub(n.UnreadySince) < joinTime
}

// neverReady reports whether a node has been NotReady since it registered. One whose kubelet fell silent is Unknown instead.
func neverReady(n *ops.Node) bool {
	return !n.Ready && (len(n.Conditions) == 0 || n.UnreadySince.Sub(n.Created).Abs() < time.Minute)
}

// mayBeAdding reports whether machines without a node may just be new. Azure does not report a machine's age.
func (s poolInquiry) mayBeAdding() bool {
	switch {
	case s.pool.State.Busy():
		return true
	case s.group != nil:
		return s.group.Health.Counts.LongUnregistered == 0 && !s.backingOff()
	}
	// Without the autoscaler's status, only its events tell.
	return s.pool.Range().On && s.Events.Loading() || slices.ContainsFunc(s.Events.Value, func(e ops.KubeEvent) bool {
		return (e.Reason == triggered || e.Reason == "ScaledUpGroup") && s.Now.Sub(e.At) < joinTime && names(e.Message, s.pool)
	})
}

// unjoinedMachines are the pool's machines that should be nodes by now, and are not.
func (s poolInquiry) unjoinedMachines() []string {
	// A pool that has all its nodes can have further machines: deallocated ones whose nodes someone has deleted.
	if s.mayBeAdding() || !s.Kube.Known() || s.pool.Deallocates() && len(s.nodes()) >= s.pool.Count {
		return nil
	}
	nodes := s.allNodes()
	var unjoined []string
	for _, m := range s.Machines[s.pool.Name].Value {
		if s.concernsNode(m.Name) && !slices.ContainsFunc(nodes, m.Is) {
			unjoined = append(unjoined, m.Name)
		}
	}
	return unjoined
}

func (s poolInquiry) notJoined() *Cause {
	if s.pool.Stopped {
		return nil
	}
	found, bad := s.errors(NotJoined), s.unjoinedMachines()
	if len(bad) > 0 {
		found = append(found, evidence(facts.Machines.Name, s.Machines[s.pool.Name].At, "no node has joined for %s", txt.Enumerate(bad, 6)))
	}
	if s.group != nil && s.group.Health.Counts.LongUnregistered > 0 {
		found = append(found, s.fromStatus("%s long unregistered", txt.Plural(s.group.Health.Counts.LongUnregistered, "machine")))
	}
	nodes := s.nodes()
	if _, listed := s.Machines[s.pool.Name]; !listed && s.asked == "" && s.Kube.Known() && !s.mayBeAdding() && len(s.allNodes()) < s.pool.Count {
		found = append(found, s.fromKube("it has %s, and Azure counts %d", txt.Plural(len(nodes), "node"), s.pool.Count))
	}
	for _, n := range nodes {
		if neverReady(n) && !s.changing(n) && !s.pool.State.Busy() && s.concernsNode(n.Name) {
			if bad = append(bad, n.Name); len(bad) <= mostNodes {
				found = append(found, s.nodeEvidence(NotJoined, n)...)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	cause := &Cause{
		ID: NotJoined, Summary: fmt.Sprintf("Machines of pool %s do not become Ready nodes", s.pool.Name), Evidence: found, Nodes: bad,
		Fix: "Check that they can resolve and reach the API server and the image registries, then remove them.",
	}
	if s.Kube.Known() {
		cause.Summary += fmt.Sprintf(": %d of %d are Ready", ops.UsageOf(nodes).Ready, s.pool.Count)
	}
	if len(bad) > 0 {
		cause.Brief = txt.Plural(len(bad), "machine") + " not joined"
		cause.Fix += " " + s.afterRemoving(len(bad))
		cause.Offers = []ops.Offer{s.nodeOffer(ops.RemoveNodes, "Remove", bad)}
	}
	return cause
}

// deallocated finds the deallocated nodes that the pool still counts, as it may after a spot eviction.
func (s poolInquiry) deallocated() *Cause {
	off := ops.NodeNames(seq.Filter(s.allNodes(), func(n *ops.Node) bool { return n.Deallocated }))
	running := len(s.nodes())
	if len(off) == 0 || running+len(s.unjoinedMachines()) >= s.pool.Count || !s.pool.Deallocates() || s.pool.State != ops.Succeeded || s.pool.Stopped {
		return nil
	}
	cause := &Cause{
		ID: Deallocated, Nodes: off, Summary: fmt.Sprintf("Pool %s runs %d of its %s, because the others are deallocated", s.pool.Name, running, txt.Plural(s.pool.Count, "node")),
		Evidence: []Evidence{s.fromKube("deallocated: %s", txt.Enumerate(off, 6))},
		Fix:      "If the autoscaler has just asked for them, wait a few minutes. Otherwise start the VMs with `az vmss start`.",
	}
	if s.pool.Spot {
		cause.Brief = "Spot eviction"
		cause.Fix = "Azure does not restart evicted spot VMs. Start them with `az vmss start` when it has capacity again, or rotate the pool to the eviction policy Delete."
	}
	return cause
}

func (s poolInquiry) cordoned() *Cause {
	// A sick node, or one that Azure is about to take down, is rightly cordoned.
	closed := ops.NodeNames(seq.Filter(s.nodes(), func(n *ops.Node) bool {
		return n.Cordoned && n.Ready && len(n.Faults()) == 0 && s.scheduledEvent(n) == ""
	}))
	if len(closed) == 0 || len(s.demands) == 0 || s.pool.Claimed || s.pool.State.Busy() || s.canAutoscale() {
		return nil
	}
	return &Cause{
		ID: Cordoned, Nodes: closed, Summary: fmt.Sprintf("Pool %s has %s cordoned", s.pool.Name, txt.Plural(len(closed), "node")),
		Evidence: []Evidence{s.fromKube("cordoned: %s", txt.Enumerate(closed, 6))},
		Fix:      "Uncordon them, if whoever cordoned them is done.", Offers: []ops.Offer{s.nodeOffer(ops.Uncordon, "Uncordon", closed)},
	}
}
