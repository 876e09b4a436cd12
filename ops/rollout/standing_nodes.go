package rollout

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/facts"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// kube is empty while Kubernetes is loading, and for a change that does not use it.
func (j judge) kube() *ops.Kube {
	if !j.Shown.Change.Drain.None {
		if kube := facts.Kubernetes.Get(j.set).Value; kube != nil {
			return kube
		}
	}
	return &ops.Kube{}
}

// isNew tells by a node's age, because a pool that is made again can give its nodes the names of the old ones.
func (j judge) isNew(n *ops.Node) bool {
	return !j.Basis.NewestNode.IsZero() && n.Created.After(j.Basis.NewestNode)
}

func (j judge) hasOnlyNewNodes() bool {
	if j.Basis.NewestNode.IsZero() {
		return false
	}
	nodes := j.kube().NodesOf(j.was.Name)
	return seq.Count(nodes, j.isNew) == len(nodes) && (len(nodes) > 0 || !j.deletes())
}

// remainingNodes are those of the change that still have a machine. A node outlives its machine for a moment.
func (j judge) remainingNodes() []string {
	machines := facts.Machines.At(j.set, j.was.Name).Value
	names := seq.Map(machines, func(m ops.Machine) string { return strings.ToLower(m.Name) })
	for _, n := range rotate.NodesOf(machines, j.kube().Nodes) {
		if n != nil {
			names = append(names, strings.ToLower(n.Name))
		}
	}
	return seq.Filter(j.Shown.Change.Nodes, func(name string) bool { return slices.Contains(names, strings.ToLower(name)) })
}

func (j judge) namedNodes() []*ops.Node {
	return seq.Filter(j.kube().Nodes, func(n *ops.Node) bool { return slices.Contains(j.Shown.Change.Nodes, n.Name) })
}

// withRemainingNodes narrows a course to the nodes that are still to be removed.
func (j judge) withRemainingNodes(c Course, now ops.Pool) Course {
	left := j.remainingNodes()
	gone := len(j.Shown.Change.Nodes) - len(left)
	switch {
	case slices.ContainsFunc(j.namedNodes(), j.isNew):
		return j.is(Stale, "%s has been created anew", txt.Enumerate(ops.NodeNames(seq.Filter(j.namedNodes(), j.isNew)), 3))
	case !j.was.Autoscaler.On && now.Count < j.was.Count-gone, len(left) == 0:
		return j.is(Stale, "it had %s and now has %d, and %d of the nodes to remove are left", txt.Plural(j.was.Count, "node"), now.Count, len(left))
	case gone > 0 && c.State == Waiting:
		c = j.halfDone("%d of its nodes have been removed", gone)
	}
	c.Next.Nodes = left
	return c
}

// ofCordon judges a change that writes only to Kubernetes. It is done when its run would end at once.
func (j judge) ofCordon() Course {
	if j.set.Cluster.Stopped {
		return j.is(Waiting, "")
	}
	change, nodes := j.Shown.Change, j.namedNodes()
	if len(nodes) < len(change.Nodes) || slices.ContainsFunc(nodes, j.isNew) {
		return j.is(Stale, "not all of its nodes are still there")
	}
	last := j.Shown.Steps[len(j.Shown.Steps)-1].Kind
	if rotate.NextForNodes(change, last, rotate.Observed{Now: j.set.Now, Cluster: j.set.Cluster, Kube: j.kube()}).Verb == rotate.Done {
		return j.is(Done, "")
	}
	if now, _ := j.set.Cluster.Pool(change.Pool); len(j.changed(now)) > 0 {
		return j.is(Stale, "%s", approval.Edited(j.changed(now)))
	}
	if toGo := seq.Count(nodes, func(n *ops.Node) bool { return n.Cordoned == (last == ops.UncordonNodes) }); toGo < len(j.Shown.Diffs) {
		return j.halfDone("a part of the change has been made")
	}
	return j.is(Waiting, "")
}
