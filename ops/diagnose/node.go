package diagnose

import (
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// RunNode diagnoses one node, or a machine that never joined.
func RunNode(set *facts.Set, node string) (Diagnosis, error) {
	d, err := Run(set, "")
	if d.Node = node; err != nil || set.Cluster.Stopped {
		return d, err
	}
	all := d.Causes
	d.Causes = []Cause{}
	for _, cause := range all {
		if slices.Contains(cause.Nodes, node) {
			d.Causes = append(d.Causes, cause)
		} else {
			d.Elsewhere = append(d.Elsewhere, cause)
		}
	}
	if kube := facts.Kubernetes.Get(set); kube.Known() && len(d.Causes)+len(d.Pending) == 0 {
		if _, found := seq.Find(kube.Value.Nodes, func(n *ops.Node) bool { return n.Name == node }); !found {
			return Diagnosis{}, errs.Errorf(errs.Invalid, "cluster %s has no node %q", set.Cluster.ID.Name, node).WithFix("%s", txt.Suggest(node, ops.NodeNames(kube.Value.Nodes)))
		}
	}
	return d, nil
}
