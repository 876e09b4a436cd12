package plan

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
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

// findNodes gives the change the nodes' exact names and their pool, once what they are looked up in has arrived.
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
			return invalid(txt.Suggest(typed, seq.Distinct(known)), "cluster %s has no node %q", d.Cluster.ID.Name, typed)
		}
		m := members[at]
		if (d.Change.Pool != "" || len(names) > 0) && m.pool != d.Change.Pool {
			return invalid("Name the nodes of one pool at a time.", "node %s is not in pool %s", m.name, d.Change.Pool)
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

// poolsToSearch are those among whose machines a name may be. Only a removal takes a machine that has no node.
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

// namedAfter only saves requests: a node belongs to the pool that its label or Azure's list of machines says.
// https://learn.microsoft.com/azure/aks/node-access
func namedAfter(node string, p ops.Pool) bool {
	node = strings.ToLower(node)
	return strings.HasPrefix(node, "aks-"+p.Name+"-") || p.Windows() && strings.HasPrefix(node, "aks"+p.Name)
}

func unreadable(miss facts.Miss) ops.Finding { return check.Blocker(miss.Err.Fix, "%s", miss) }

// nodesFound reports whether findNodes has had all its facts. If not, the plan says so.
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
