package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// RunNode diagnoses one node, or a machine that never joined.
func RunNode(set *facts.Set, node string) (Diagnosis, error) {
	result := Diagnosis{Cluster: set.Cluster.ID, Node: node, At: set.Now, Causes: []Cause{}}
	c := &inquiry{Set: set}
	if set.Cluster.Stopped {
		result.Causes = causesIn(c.run(&result))
		return result, nil
	}
	var known []string
	misses := set.Track(func() { known = c.locate(node) })
	if c.node == "" {
		if len(misses) == 0 {
			return Diagnosis{}, errs.Errorf(errs.Invalid, "cluster %s has no node %q", set.Cluster.ID.Name, node).WithFix("%s", txt.Suggest(node, seq.Distinct(known)))
		}
		result.note(misses)
		return result, nil
	}
	result.Node, result.Pool = c.node, c.asked
	own := seq.Filter(c.run(&result), func(f finding) bool { return slices.Contains(f.Nodes, c.node) })
	if len(own) == 0 && c.Kube.Known() && c.nodeNamed[c.node] == nil {
		own = append(own, c.newMachine().graded())
	}
	result.Causes, result.Elsewhere = causesIn(own), c.elsewhere(own)
	return result, nil
}

// locate sets the node that is asked about and its pool, or else returns the names that there are.
func (c *inquiry) locate(name string) (known []string) {
	kube := facts.Kubernetes.Get(c.Set)
	if !kube.Known() {
		return nil
	}
	if n, found := seq.Find(kube.Value.Nodes, func(n *ops.Node) bool { return strings.EqualFold(n.Name, name) }); found {
		c.node, c.asked = n.Name, c.poolOf(n)
		return nil
	}
	known = ops.NodeNames(kube.Value.Nodes)
	for _, p := range c.Cluster.Pools {
		if !names(name, p) && len(kube.Value.NodesOf(p.Name)) >= p.Count {
			continue
		}
		for _, m := range facts.Machines.At(c.Set, p.Name).Value {
			if known = append(known, m.Name); strings.EqualFold(m.Name, name) {
				c.node, c.asked = m.Name, p.Name
			}
		}
	}
	return known
}

// newMachine is for a machine without a node that is not overdue.
func (c *inquiry) newMachine() finding {
	return finding{Cause: Cause{
		ID: NodeChanging, Pool: c.asked, Nodes: []string{c.node}, Summary: fmt.Sprintf("Machine %s of pool %s has no node yet", c.node, c.asked),
		Evidence: []Evidence{evidence(facts.Machines.Name, c.Machines[c.asked].At, "Azure lists %s, and Kubernetes does not", c.node)},
		Fix:      "Wait. It may be new, or on its way out. A new machine usually joins within a few minutes.",
	}}
}
