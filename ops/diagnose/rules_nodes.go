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

func (s poolInquiry) nodes() []*ops.Node {
	if !s.Kube.Known() {
		return nil
	}
	return s.Kube.Value.NodesOf(s.pool.Name)
}

// unjoinedMachines are the pool's machines that should be nodes by now, and are not.
func (s poolInquiry) unjoinedMachines() []string {
	// Azure does not report a machine's age. While an operation or the autoscaler is adding machines, they may just be new.
	young := s.pool.State.Busy() || s.group != nil && s.group.Health.Counts.LongUnregistered == 0 && !s.backingOff()
	if young || !s.Kube.Known() {
		return nil
	}
	nodes := s.nodes()
	var unjoined []string
	for _, m := range s.Machines[s.pool.Name].Value {
		if !slices.ContainsFunc(nodes, m.Is) {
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
	// Deallocated machines stay as NotReady nodes, but are not in the pool's count.
	nodes := s.nodes()
	ready := seq.Count(nodes, func(n *ops.Node) bool { return n.Ready })
	unready := ops.NodeNames(seq.Filter(nodes, func(n *ops.Node) bool { return !n.Ready && s.Now.Sub(n.Created) > joinTime }))
	if len(unready) > 0 && len(nodes) <= s.pool.Count && !s.pool.State.Busy() {
		found, bad = append(found, s.fromKube("not Ready: %s", txt.Enumerate(unready, 6))), append(bad, unready...)
	}
	if len(found) == 0 {
		return nil
	}
	cause := &Cause{
		ID: NotJoined, Summary: fmt.Sprintf("Machines of pool %s do not become Ready nodes", s.pool.Name), Evidence: found,
		Fix: "Check that they can resolve and reach the API server and the image registries, then remove them so that new ones are created.",
	}
	if s.Kube.Known() {
		cause.Summary += fmt.Sprintf(": %d of %d are Ready", ready, s.pool.Count)
	}
	if len(bad) > 0 {
		remove := s.offer(ops.RemoveNodes, "Remove %s", txt.Enumerate(bad, 2))
		remove.Change.Nodes = bad
		cause.Offers = []ops.Offer{remove}
	}
	return cause
}

func (s poolInquiry) cordoned() *Cause {
	closed := ops.NodeNames(seq.Filter(s.nodes(), func(n *ops.Node) bool { return n.Cordoned && n.Ready }))
	if len(closed) == 0 || len(s.demands) == 0 || s.pool.Claimed || s.pool.State.Busy() || s.canAutoscale() {
		return nil
	}
	uncordon := s.offer(ops.Uncordon, "Uncordon %s", txt.Enumerate(closed, 2))
	uncordon.Change.Nodes = closed
	return &Cause{
		ID: Cordoned, Summary: fmt.Sprintf("Pool %s has %s cordoned", s.pool.Name, txt.Plural(len(closed), "node")),
		Evidence: []Evidence{s.fromKube("cordoned: %s", txt.Enumerate(closed, 6))},
		Fix:      "Uncordon them, if whoever cordoned them is done.", Offers: []ops.Offer{uncordon},
	}
}
