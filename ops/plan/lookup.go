package plan

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// member is a node, or a machine that has none.
type member struct {
	name, pool string
	node       *ops.Node
}

func (d *draft) members() []member {
	var members []member
	var nodes []*ops.Node
	if d.kube() != nil {
		nodes = d.kube().Nodes
	}
	for _, n := range nodes {
		members = append(members, member{n.Name, n.Pool, n})
	}
	for _, pool := range d.poolsToSearch() {
		machines := facts.Machines.At(d.facts, pool).Value
		for i, n := range rotate.NodesOf(machines, nodes) {
			members = append(members, member{machines[i].Name, pool, n})
		}
	}
	return members
}

// findNodes gives the change the nodes' exact names and their pool, once what they are looked up in has arrived.
func (d *draft) findNodes() error {
	var members []member
	if d.lookup = d.facts.Track(func() { members = d.members() }); len(d.lookup) > 0 {
		return nil // nodesFound reports that
	}
	var names []string
	for _, typed := range d.change.Nodes {
		at := slices.IndexFunc(members, func(m member) bool { return strings.EqualFold(m.name, typed) })
		if at < 0 {
			var known []string
			for _, m := range members {
				known = append(known, m.name)
			}
			return invalid(txt.Suggest(typed, seq.Distinct(known)), "cluster %s has no node %q", d.cluster.ID.Name, typed)
		}
		m := members[at]
		if (d.change.Pool != "" || len(names) > 0) && m.pool != d.change.Pool {
			return invalid("Name the nodes of one pool at a time.", "node %s is not in pool %s", m.name, d.change.Pool)
		}
		if m.node != nil {
			m.name = m.node.Name
		}
		if d.change.Pool = m.pool; slices.Contains(names, m.name) {
			continue
		}
		if names = append(names, m.name); m.node != nil {
			d.nodes = append(d.nodes, m.node)
		}
	}
	d.change.Nodes = names
	return nil
}

// poolsToSearch are those among whose machines a name may be. Only a removal takes a machine that has no node.
func (d *draft) poolsToSearch() []string {
	if !d.effects.RemovesNodes {
		return nil
	}
	likely := seq.Filter(d.cluster.Pools, func(p ops.Pool) bool {
		return p.Name == d.change.Pool || d.change.Pool == "" && slices.ContainsFunc(d.change.Nodes, func(node string) bool { return namedAfter(node, p) })
	})
	if len(likely) == 0 {
		likely = d.cluster.Pools
	}
	return seq.Distinct(seq.Map(likely, func(p ops.Pool) string { return p.Name }))
}

// namedAfter only saves requests: a node belongs to the pool that its label or Azure's list of machines says.
// https://learn.microsoft.com/azure/aks/node-access
func namedAfter(node string, p ops.Pool) bool {
	node = strings.ToLower(node)
	return strings.HasPrefix(node, "aks-"+p.Name+"-") || p.Windows() && strings.HasPrefix(node, "aks"+p.Name)
}

func unreadable(miss facts.Miss) ops.Finding { return blocker(miss.Err.Fix, "%s", miss) }

// nodesFound reports whether findNodes has had all its facts. If not, the plan says so.
func (d *draft) nodesFound() bool {
	switch failed := d.lookup.Failed(); {
	case d.lookup.Loading():
		d.plan.Pending = append(d.plan.Pending, checkKubernetes)
	case len(failed) > 0 && failed[len(failed)-1].Source == facts.Machines:
		d.refuse(checkState, unreadable(failed[len(failed)-1]))
	case len(failed) > 0:
		d.runAlone(checkKubernetes)
	}
	return len(d.lookup) == 0
}
