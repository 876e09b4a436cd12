package rotate

import (
	"fmt"
	"slices"

	"akspool/ops"
)

// emptiness guards a deletion. It believes only an uncached read of both Azure and Kubernetes.
type emptiness struct {
	step   ops.Step
	opts   ops.DrainOptions
	accept ops.Consents
}

func (e emptiness) wait(remedy, format string, args ...any) *Decision {
	return &Decision{
		Verb: Wait, Step: e.step, Stage: e.step.Key, Patience: timeout(e.opts),
		Reason: fmt.Sprintf(format, args...), Remedy: remedy,
	}
}

// ofPool is nil once the nodes are the machines that Azure lists, and all are cordoned and empty.
func (e emptiness) ofPool(proof *Proof) *Decision {
	if proof == nil {
		return &Decision{Verb: Verify, Step: e.step}
	}
	for _, machine := range proof.Machines {
		if !slices.ContainsFunc(proof.Nodes, machine.Is) && !e.accept.CoversAll(ops.CheckUnjoined) {
			return e.wait(orAccept("Check that it never joined", ops.CheckUnjoined), "machine %s to appear as a node, which would show that it is empty", machine.Name)
		}
	}
	for _, n := range proof.Nodes {
		listed := slices.ContainsFunc(proof.Machines, func(m ops.Machine) bool { return m.Is(n) })
		if !listed && n.Ready {
			return e.wait("Check that the Kubernetes connection is this cluster's.", "node %s to go, as Azure lists no such machine", n.Name)
		}
		if d := e.ofNode(n); d != nil {
			return d
		}
	}
	return nil
}

func (e emptiness) ofNode(n *ops.Node) *Decision {
	if !n.Cordoned || len(occupants(n, e.accept)) > 0 {
		return e.wait("Look at what keeps starting pods there.", "node %s to be cordoned and empty", n.Name)
	}
	return leftBehind(e.accept, n)
}

// deleteMachines deletes the named nodes or machines once they are proven empty. It is nil when all are gone.
func (e emptiness) deleteMachines(proof *Proof, wanted []string) *Decision {
	if proof == nil {
		return &Decision{Verb: Verify, Step: e.step}
	}
	step := e.step
	step.Nodes = nil
	for _, machine := range proof.Machines {
		at := slices.IndexFunc(proof.Nodes, machine.Is)
		if !slices.Contains(wanted, machine.Name) && (at < 0 || !slices.Contains(wanted, proof.Nodes[at].Name)) {
			continue
		}
		if at >= 0 {
			if d := e.ofNode(proof.Nodes[at]); d != nil {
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
