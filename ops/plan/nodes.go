package plan

import (
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
)

const exampleNode = "shop-prod-weu aks-apps-27942499-vmss000002"

var cordon = &Operation{
	Kind: ops.Cordon, Target: Nodes, Title: "Cordon",
	Command: Command{Group: "Nodes", Short: "Keep new pods off nodes", Examples: []string{exampleNode}},
	Key:     Key{Key: "c", Label: "cordon", Help: "Keep new pods off the node."},
	Needs:   podsAndSizes, Effects: check.Effects{KubernetesOnly: true},
	requires: []precondition{notInRotation}, build: func(d *draft) { d.setCordon(ops.CordonNodes) }, reverse: (*draft).undoCordon,
}

var uncordon = &Operation{
	Kind: ops.Uncordon, Target: Nodes, Title: "Uncordon",
	Command: Command{Group: "Nodes", Short: "Let pods onto nodes again", Examples: []string{exampleNode}},
	Key:     Key{Key: "u", Label: "uncordon", Help: "Let the node take pods again."},
	Needs:   podsAndSizes, Effects: check.Effects{KubernetesOnly: true},
	requires: []precondition{notInRotation}, build: func(d *draft) { d.setCordon(ops.UncordonNodes) }, reverse: (*draft).undoCordon,
}

var drain = &Operation{
	Kind: ops.DrainNodes, Target: Nodes, Title: "Drain",
	Command:    Command{Group: "Nodes", Short: "Cordon nodes and evict their pods", Examples: []string{exampleNode + " --drain-timeout 5m"}},
	Key:        Key{Key: "r", Label: "drain", Form: "Drain nodes of", Help: "Cordon the node and evict its pods."},
	Parameters: []ops.Parameter{ops.BatchFlag, ops.TimeoutFlag},
	Needs:      podsAndSizes, Effects: check.Effects{KubernetesOnly: true, DrainsNodes: true},
	requires: []precondition{notInRotation}, build: func(d *draft) { d.setCordon(ops.EvictPods) }, reverse: (*draft).undoCordon,
}

// setCordon plans the steps up to the last one, which leaves the nodes cordoned unless it is an uncordon.
func (d *draft) setCordon(last ops.StepKind) {
	cordoned := last != ops.UncordonNodes
	for _, n := range d.Nodes {
		if n.Cordoned != cordoned {
			d.Plan.Diffs = append(d.Plan.Diffs, props.Diff{Field: n.Name, Label: n.Name, From: openness(n.Cordoned), To: openness(cordoned)})
		}
	}
	if len(d.Plan.Diffs) == 0 && last != ops.EvictPods && !slices.ContainsFunc(d.Nodes, drainBegun) {
		d.Note("Nothing to do: already %s.", openness(cordoned))
		return
	}
	d.Plan.Steps = rotate.NodeSteps(d.Change, last)
}

func (d *draft) undoCordon() *ops.Offer {
	if len(d.Plan.Diffs) == 0 {
		return nil
	}
	back := d.OfferOther(ops.Uncordon, "Uncordon")
	if d.Plan.Has(ops.UncordonNodes) {
		back = d.OfferOther(ops.Cordon, "Cordon again")
	}
	back.Change.Nodes = seq.Map(d.Plan.Diffs, func(node props.Diff) string { return node.Field })
	return &back
}

func openness(cordoned bool) string {
	if cordoned {
		return "cordoned"
	}
	return "schedulable"
}
