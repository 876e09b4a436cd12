package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// TargetVersion is the version that the pool's nodes are meant to run. Azure reports it from the start of an upgrade.
func (p Pool) TargetVersion() string {
	if asked := p.Spec.Text(props.Version); asked != "" && !strings.HasPrefix(p.Version+".", asked+".") {
		return txt.Clean(asked)
	}
	return p.Version
}

// Kubelet is the node's Kubernetes version as Azure spells it.
func (n *Node) Kubelet() string { return strings.TrimPrefix(n.Version, "v") }

// OnOtherVersion are the pool's running nodes that an upgrade, or its rollback, has not reached.
func (k *Kube) OnOtherVersion(p Pool) []*Node {
	target := p.TargetVersion()
	return seq.Filter(Running(k.NodesOf(p.Name)), func(n *Node) bool { return !SameVersion(n.Kubelet(), target) })
}

// Kubelets are the distinct versions of the nodes.
func Kubelets(nodes []*Node) []string { return seq.Distinct(seq.Map(nodes, (*Node).Kubelet)) }

// ShownVersion is the pool's version for a list, which must not claim one that the nodes have not reached. k may be nil.
func (p Pool) ShownVersion(k *Kube) string {
	if k != nil {
		if behind := k.OnOtherVersion(p); len(behind) > 0 {
			return strings.Join(Kubelets(behind), ",") + "->" + p.TargetVersion()
		}
		return p.Version
	}
	if p.State == "Upgrading" || p.State == Failed && p.LastError() != nil && strings.Contains(p.LastError().Code, "Upgrade") {
		return "->" + p.TargetVersion()
	}
	return p.Version
}

// Outdated says what the nodes that an upgrade has not reached still run, or is empty if there are none.
func (k *Kube) Outdated(p Pool) string {
	all := Running(k.NodesOf(p.Name))
	describe := func(nodes []*Node, have []string, target string) string {
		return fmt.Sprintf("%d of %s still on %s, not %s", len(nodes), txt.Plural(len(all), "node"), txt.Enumerate(have, 3), target)
	}
	if behind := k.OnOtherVersion(p); len(behind) > 0 {
		return describe(behind, Kubelets(behind), p.TargetVersion())
	}
	// An idle pool's nodes may differ from its image for good reasons, such as the security patch channel.
	image := txt.Clean(p.NodeImage())
	if image == "" || p.State == Succeeded {
		return ""
	}
	behind := seq.Filter(all, func(n *Node) bool { return !p.IsCurrent(n) })
	if len(behind) == 0 {
		return ""
	}
	return describe(behind, seq.Distinct(seq.Map(behind, func(n *Node) string { return n.Image })), image)
}

// Upgrading reports whether Azure is reimaging the pool's nodes, whoever asked for it.
func (k *Kube) Upgrading(p Pool) bool {
	if p.State != "Updating" {
		return strings.HasPrefix(string(p.State), "Upgrading")
	}
	// Some updates reimage too. If the image stays the same, only the surge nodes show it.
	u := k.UsageOf(p.Name)
	return k.Outdated(p) != "" || u.Nodes > p.Count && u.Cordoned > 0
}

// NodeUpgrade is a node that Azure is working on.
type NodeUpgrade struct {
	Node   *Node
	Pod    *Pod    // that has to leave first; nil once the node is empty
	Budget *Budget // that refuses the pod's eviction, if any
	Stuck  bool    // waiting will not change that
}

func (u NodeUpgrade) String() string {
	switch {
	case u.Budget != nil:
		return fmt.Sprintf("node %s, where disruption budget %s holds pod %s", u.Node.Name, u.Budget, u.Pod)
	case u.Pod != nil:
		return fmt.Sprintf("node %s, where pod %s has yet to stop", u.Node.Name, u.Pod)
	}
	return fmt.Sprintf("node %s, which is being reimaged or started", u.Node.Name)
}

// UpgradeAt are the nodes that a running upgrade is working on, the most obstructed first. Azure does not name them, but it
// cordons a node, drains it, and takes it down to reimage it.
// https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
func (k *Kube) UpgradeAt(pool string) []NodeUpgrade {
	var at []NodeUpgrade
	for _, n := range Running(k.NodesOf(pool)) {
		if n.Cordoned {
			at = append(at, k.DrainOf(n))
		} else if !n.UnreadySince.IsZero() {
			at = append(at, NodeUpgrade{Node: n})
		}
	}
	slices.SortStableFunc(at, func(a, b NodeUpgrade) int { return cmp.Compare(b.obstruction(), a.obstruction()) })
	return at
}

func (u NodeUpgrade) obstruction() int {
	return seq.Count([]bool{u.Node.Cordoned, u.Pod != nil, u.Budget != nil, u.Stuck}, func(is bool) bool { return is })
}

// DrainOf finds the pod that does most to hold up a drain of the node.
func (k *Kube) DrainOf(n *Node) NodeUpgrade {
	worst := NodeUpgrade{Node: n}
	for _, p := range seq.Filter(n.Pods, (*Pod).Moves) {
		u := NodeUpgrade{Node: n, Pod: p}
		if p.Running && !p.Terminating {
			u.Budget, u.Stuck = k.refusing(p)
		}
		if u.obstruction() > worst.obstruction() {
			worst = u
		}
		if worst.Stuck {
			break
		}
	}
	return worst
}

// refusing is the budget that refuses to evict the pod, and whether it will go on refusing.
// https://kubernetes.io/docs/concepts/scheduling-eviction/api-eviction/
func (k *Kube) refusing(p *Pod) (*Budget, bool) {
	budgets := k.BudgetsOf(p)
	switch {
	case len(budgets) == 0:
		return nil, false
	case len(budgets) > 1: // the Eviction API refuses such a pod whatever the budgets allow
		return budgets[0], true
	}
	b := budgets[0]
	if b.Allowed > 0 || !p.Ready && b.Healthy >= b.Required {
		return nil, false
	}
	if b.Shut() {
		return b, true
	}
	for other := range k.Pods {
		if (other.Failing || other.Unschedulable != "") && b.Covers(other) {
			return b, true
		}
	}
	return b, false
}
