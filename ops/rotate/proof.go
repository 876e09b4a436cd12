package rotate

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
)

// deletionGuard allows a deletion only on an uncached read of both Azure and Kubernetes.
type deletionGuard struct {
	step   ops.Step
	opts   ops.DrainOptions
	accept ops.Consents
	memory *Memory // nil without Kubernetes
}

func (e deletionGuard) wait(remedy, format string, args ...any) *Decision {
	return &Decision{
		Verb: Wait, Step: e.step, Stage: e.step.Key, Timeout: timeout(e.opts),
		Reason: fmt.Sprintf(format, args...), Remedy: remedy,
	}
}

// ofPool is nil once the nodes are the machines that Azure lists, and all are cordoned and empty.
func (e deletionGuard) ofPool(proof *Proof) *Decision {
	if proof == nil {
		return &Decision{Verb: Verify, Step: e.step}
	}
	listed := map[*ops.Node]bool{}
	for i, n := range proof.nodesOfMachines() {
		name := proof.Machines[i].Name
		if listed[n] = true; n == nil && !e.accept.Covers(ops.CheckUnjoined, name) {
			wait := e.wait("", "machine %s to appear as a node, which would show that it is empty", name)
			return new(wait.withRemedy("Check that the machine never joined the cluster", ops.CheckUnjoined.For(strings.ToLower(name))))
		}
	}
	for _, n := range proof.Nodes {
		if !listed[n] && n.Ready {
			return e.wait("Check that the Kubernetes connection leads to this cluster.", "node %s to be removed from Kubernetes, because Azure lists no such machine", n.Name)
		}
		if d := e.ofNode(n); d != nil {
			return d
		}
	}
	return nil
}

// nodesOfMachines has the node of each machine, or nil.
func (p *Proof) nodesOfMachines() []*ops.Node {
	byName := map[string]*ops.Node{}
	for _, n := range p.Nodes {
		byName[n.Name] = n
	}
	nodes := make([]*ops.Node, len(p.Machines))
	for i, machine := range p.Machines {
		if n := byName[machine.Name]; n != nil && machine.Is(n) {
			nodes[i] = n
		} else if at := slices.IndexFunc(p.Nodes, machine.Is); at >= 0 {
			nodes[i] = p.Nodes[at]
		}
	}
	return nodes
}

// ofNode is nil if the node is cordoned and has only pods that the drain has already allowed to end with it.
func (e deletionGuard) ofNode(n *ops.Node) *Decision {
	occupies := func(p *ops.Pod) bool {
		return p.Moves() && (!p.Terminating || !knownToBeOff(n, e.accept)) && !e.knownToHaveReturned(p)
	}
	if !n.Cordoned || slices.ContainsFunc(n.Pods, occupies) {
		return e.wait("Find out what keeps starting pods on that node.", "node %s to be cordoned and empty", n.Name)
	}
	return nil
}

// knownToBeOff reports whether Azure or the operator vouches that nothing runs on the node. Its pods never finish terminating.
func knownToBeOff(n *ops.Node, accept ops.Consents) bool {
	return n.Deallocated || !n.Ready && accept.Covers(ops.CheckDeadNode, n.Name)
}

func (e deletionGuard) knownToHaveReturned(p *ops.Pod) bool {
	return e.memory != nil && slices.ContainsFunc(e.memory.outgoing, func(n *node) bool {
		return slices.ContainsFunc(n.returned, func(known *pod) bool { return known.UID == p.UID })
	})
}

// deleteMachines deletes the named nodes or machines once they are proven empty. It is nil when all are gone.
func (e deletionGuard) deleteMachines(proof *Proof, wanted []string) *Decision {
	if proof == nil {
		return &Decision{Verb: Verify, Step: e.step}
	}
	step := e.step
	step.Nodes = nil
	for i, n := range proof.nodesOfMachines() {
		machine := proof.Machines[i]
		if !slices.Contains(wanted, machine.Name) && (n == nil || !slices.Contains(wanted, n.Name)) {
			continue
		}
		if n != nil {
			if d := e.ofNode(n); d != nil {
				return d
			}
		}
		step.Nodes = append(step.Nodes, machine.Name)
	}
	if len(step.Nodes) == 0 {
		return nil
	}
	return &Decision{Verb: Write, Step: step}
}
