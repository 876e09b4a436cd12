package fit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
)

// Blueprint describes nodes that do not exist yet.
type Blueprint struct {
	Pool ops.Pool
	Size ops.Size // zero if the catalogue is not known: a live node then stands for it
	// Like is the pool whose live nodes show what its spec does not, and LikeSize their size, if known.
	Like     string
	LikeSize ops.Size
	// FirstZone is the index of the zone that gets the first node. Azure does not say which it is.
	FirstZone int
}

// Nodes predicts count empty nodes of a pool.
func Nodes(k *ops.Kube, c ops.Cluster, pool ops.Pool, size ops.Size, count int) []*ops.Node {
	return Blueprint{Pool: pool, Size: size, Like: pool.Name}.Nodes(k, c, count)
}

// Nodes predicts count empty nodes, balanced over the pool's zones.
func (b Blueprint) Nodes(k *ops.Kube, c ops.Cluster, count int) []*ops.Node {
	live := b.liveNode(k)
	model := ops.Node{
		Pool: b.Pool.Name, Ready: true, Version: b.Pool.Version, Taints: TaintsOf(b.Pool),
		Allocatable: b.allocatable(c, live), MaxPods: maxPods(c, b.Pool), MaxDisks: b.Size.MaxDataDisks,
	}
	shared, unknown := b.labels(k, c, live)
	model.UnknownLabels = unknown
	nodes := make([]*ops.Node, count)
	for i := range nodes {
		n := model
		n.Name, n.Labels = fmt.Sprintf("new %s node %d", b.Pool.Name, i+1), maps.Clone(shared)
		n.Zone, n.Labels[diskZoneLabel] = "0", ""
		if zones := b.Pool.Zones(); len(zones) > 0 {
			n.Zone = c.RegionLabel() + "-" + zones[(b.FirstZone+i)%len(zones)]
			n.Labels[diskZoneLabel] = n.Zone
		}
		n.Labels[corev1.LabelHostname] = n.Name
		n.Labels[corev1.LabelTopologyZone], n.Labels[corev1.LabelFailureDomainBetaZone] = n.Zone, n.Zone
		nodes[i] = &n
	}
	return nodes
}

// liveNode is the best example for the new nodes: a node of the pool Like, or else a node of the same size.
func (b Blueprint) liveNode(k *ops.Kube) *ops.Node {
	var best *ops.Node
	bestRank := 0
	for _, n := range k.Nodes {
		rank := 0
		if n.Pool == b.Like {
			rank += 4
		}
		if b.sameSize(n) {
			rank += 2
		}
		if rank > 0 && n.Ready {
			rank++
		}
		if rank > bestRank && b.resembles(n) {
			best, bestRank = n, rank
		}
	}
	return best
}

func (b Blueprint) sizeName() string { return cmp.Or(b.Size.Name, b.Pool.Size) }

func (b Blueprint) sameSize(n *ops.Node) bool {
	return strings.EqualFold(n.Labels[corev1.LabelInstanceTypeStable], b.sizeName())
}

// resembles reports whether the node can stand for new ones. Those outside the pools have labels and reservations of their own.
func (b Blueprint) resembles(n *ops.Node) bool {
	outside := n.Pool == "" || n.NodePool != "" || n.Pool == ops.HostedPool
	return (n.Pool == b.Like || !outside) && b.Pool.Windows() == (n.Labels[corev1.LabelOSStable] == "windows")
}

// TaintsOf are the taints that AKS gives a pool's nodes.
func TaintsOf(pool ops.Pool) []corev1.Taint {
	texts := pool.Spec.List(props.Taints)
	if pool.Spot && !slices.Contains(texts, ops.SpotTaint) {
		texts = append(texts, ops.SpotTaint)
	}
	var taints []corev1.Taint
	for _, text := range texts {
		pair, effect, _ := strings.Cut(text, ":")
		key, value, _ := strings.Cut(pair, "=")
		taints = append(taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	return taints
}
