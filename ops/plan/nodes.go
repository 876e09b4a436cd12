package plan

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const exampleNode = "shop-prod-weu aks-apps-27942499-vmss000002"

var cordon = &Operation{
	Kind: ops.Cordon, Target: Nodes, Title: "Cordon",
	Command: Command{Group: NodesGroup, Short: "Mark nodes as unschedulable", Examples: []string{exampleNode}},
	Key:     Key{Key: "c", Label: "cordon", Help: "Mark the node as unschedulable."},
	Needs:   podsAndSizes, Effects: check.Effects{KubernetesOnly: true},
	requires: []precondition{notInRotation}, build: func(d *draft) { d.setCordon(ops.CordonNodes) }, reverse: (*reversal).undoCordon,
}

var uncordon = &Operation{
	Kind: ops.Uncordon, Target: Nodes, Title: "Uncordon",
	Command: Command{Group: NodesGroup, Short: "Mark nodes as schedulable", Examples: []string{exampleNode}},
	Key:     Key{Key: "u", Label: "uncordon", Help: "Mark the node as schedulable."},
	Needs:   podsAndSizes, Effects: check.Effects{KubernetesOnly: true, OpensNodes: true},
	requires: []precondition{notInRotation}, build: func(d *draft) { d.setCordon(ops.UncordonNodes) }, reverse: (*reversal).undoCordon,
}

var drain = &Operation{
	Kind: ops.DrainNodes, Target: Nodes, Title: "Drain",
	Command:    Command{Group: NodesGroup, Short: "Cordon nodes and evict their pods", Examples: []string{exampleNode + " --drain-timeout 5m"}},
	Key:        Key{Key: "r", Label: "drain", Form: "Drain nodes of", Help: "Cordon the node and evict its pods."},
	Parameters: []ops.Parameter{ops.BatchFlag, ops.TimeoutFlag},
	Needs:      podsAndSizes, Effects: check.Effects{KubernetesOnly: true, DrainsNodes: true},
	requires: []precondition{notInRotation}, build: func(d *draft) { d.setCordon(ops.EvictPods) }, reverse: (*reversal).undoCordon,
}

// setCordon plans the steps up to the last one, which leaves the nodes cordoned unless it is an uncordon.
func (d *draft) setCordon(last ops.StepKind) {
	cordoned := last != ops.UncordonNodes
	for _, n := range d.Nodes {
		if n.Cordoned != cordoned {
			d.Plan.Diffs = append(d.Plan.Diffs, props.Diff{Field: n.Name, Label: n.Name, From: cordonState(n.Cordoned), To: cordonState(cordoned)})
		}
	}
	if len(d.Plan.Diffs) == 0 && last != ops.EvictPods && !slices.ContainsFunc(d.Nodes, drainBegun) {
		d.Note("Nothing to do: already %s.", cordonState(cordoned))
		return
	}
	d.Plan.Steps = rotate.NodeSteps(d.Change, last)
}

// undoCordon leaves out the nodes that were as wanted already.
func (r *reversal) undoCordon() {
	nodes := seq.Map(r.Diffs, func(node props.Diff) string { return node.Field })
	switch {
	case len(nodes) == 0 && r.Change.Kind == ops.DrainNodes:
		r.noWayBack("`akspool uncordon` lets new pods use the nodes.", "the nodes were cordoned before the drain, and Kubernetes moves no evicted pod back")
	case len(nodes) == 0:
		r.nothingToDo("the run changed no node")
	case r.Change.Kind == ops.Uncordon:
		r.offer(ops.Cordon, "Cordon again").Nodes = nodes
	default:
		if r.offer(ops.Uncordon, "Uncordon").Nodes = nodes; r.Change.Kind == ops.DrainNodes {
			r.note("Kubernetes moves no evicted pod back.")
		}
	}
}

// keepExistingNodes leaves out the nodes that are gone and, after a removal that stopped, those that it had not reached.
func (r *reversal) keepExistingNodes(set *facts.Set) {
	change := &r.way.Change
	if len(change.Nodes) == 0 {
		return
	}
	kube := facts.Kubernetes.Get(set).Value
	if kube == nil { // the plan reports that
		return
	}
	change.Nodes = ops.NodeNames(seq.Filter(kube.Nodes, func(n *ops.Node) bool {
		return slices.Contains(change.Nodes, n.Name) && (OperationOf(r.Change.Kind).Effects.KubernetesOnly || n.Cordoned)
	}))
	if len(change.Nodes) == 0 {
		r.nothingToDo("no node is left as the run made it")
	}
}

func cordonState(cordoned bool) string {
	if cordoned {
		return "cordoned"
	}
	return "schedulable"
}

// member is a node, or a machine that has none.
type member struct {
	name, pool string
	node       *ops.Node
}

func (d *draft) members() []member {
	var members []member
	var nodes []*ops.Node
	if d.Kube() != nil {
		nodes = d.Kube().Nodes
	}
	for _, n := range nodes {
		members = append(members, member{n.Name, n.Pool, n})
	}
	for _, pool := range d.poolsToSearch() {
		machines := facts.Machines.At(d.Facts, pool).Value
		for i, n := range rotate.NodesOf(machines, nodes) {
			members = append(members, member{machines[i].Name, pool, n})
		}
	}
	return members
}

// findNodes sets the exact node names and their pool in the change, once the nodes and machines have been read.
func (d *draft) findNodes() error {
	var members []member
	if d.lookup = d.Facts.Track(func() { members = d.members() }); len(d.lookup) > 0 {
		return nil // nodesFound reports that
	}
	var names []string
	for _, typed := range d.Change.Nodes {
		at := slices.IndexFunc(members, func(m member) bool { return strings.EqualFold(m.name, typed) })
		if at < 0 {
			known := seq.Map(members, func(m member) string { return m.name })
			return errs.Invalidf(txt.Suggest(typed, seq.Distinct(known)), "cluster %s has no node %q", d.Cluster.ID.Name, typed)
		}
		m := members[at]
		if _, listed := d.Cluster.Pool(m.pool); m.pool != "" && !listed && d.Cluster.HostedSystem {
			return errs.Errorf(errs.Refused, "node %s is in %s, which AKS runs itself, so akspool does not change it", m.name, m.pool)
		}
		if (d.Change.Pool != "" || len(names) > 0) && m.pool != d.Change.Pool {
			return errs.Invalidf("Name the nodes of one pool at a time.", "node %s is not in pool %s", m.name, d.Change.Pool)
		}
		if m.node != nil {
			m.name = m.node.Name
		}
		if d.Change.Pool = m.pool; slices.Contains(names, m.name) {
			continue
		}
		if names = append(names, m.name); m.node != nil {
			d.Nodes = append(d.Nodes, m.node)
		}
	}
	d.Change.Nodes = names
	return nil
}

// poolsToSearch returns the pools whose machines may have one of the names. Only a removal accepts a machine without a node.
func (d *draft) poolsToSearch() []string {
	if !d.Effects.RemovesNodes {
		return nil
	}
	likely := seq.Filter(d.Cluster.Pools, func(p ops.Pool) bool {
		return p.Name == d.Change.Pool || d.Change.Pool == "" && slices.ContainsFunc(d.Change.Nodes, func(node string) bool { return namedAfter(node, p) })
	})
	if len(likely) == 0 {
		likely = d.Cluster.Pools
	}
	return seq.Distinct(seq.Map(likely, func(p ops.Pool) string { return p.Name }))
}

// namedAfter guesses a node's pool, only to save requests. The node's label or Azure's list of machines decides.
// https://learn.microsoft.com/azure/aks/node-access
func namedAfter(node string, p ops.Pool) bool {
	node = strings.ToLower(node)
	return strings.HasPrefix(node, "aks-"+p.Name+"-") || p.Windows() && strings.HasPrefix(node, "aks"+p.Name)
}

func unreadable(miss facts.Miss) ops.Finding { return check.Blocker(miss.Err.Fix, "%s", miss) }

// nodesFound reports whether findNodes had all the facts that it needs. If not, it records the reason in the plan.
func (d *draft) nodesFound() bool {
	switch failed := d.lookup.Failed(); {
	case d.lookup.Loading():
		d.Plan.Pending = append(d.Plan.Pending, check.Kubernetes)
	case len(failed) > 0 && failed[len(failed)-1].Source == facts.Machines:
		d.Refuse(check.State, unreadable(failed[len(failed)-1]))
	case len(failed) > 0:
		d.RunAlone(check.Kubernetes)
	}
	return len(d.lookup) == 0
}
