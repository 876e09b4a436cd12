package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Demand is the pods of one pool, ready to be tried on many sizes. It is for one goroutine.
type Demand struct {
	kube    *ops.Kube // with only the nodes that bear on the answer, none of which takes a pod
	cluster ops.Cluster
	pool    string
	pods    []*ops.Pod
	perNode []*ops.Pod // that every new node gets besides the daemons
	daemons daemons
	strict  bool // a pod whose constraints are not all modelled needs room too

	selectors []func(*corev1.Node) bool // those that read a label of the size
	byName    bool                      // one of them can tell apart sizes that are built alike

	// Most sizes of a region differ in nothing that pods notice, and the rest differ mostly in their room.
	builds   map[build]*Packing
	packings map[string]*Packing
	models   map[string]*resizable
}

type build struct {
	pool, settings, size     string
	cores, gpus, disks       int
	memoryGiB                float64
	arm64, sameAsTheLiveNode bool
}

// Leaving are the pods on the nodes that a drain would evict and a controller would make again.
func Leaving(nodes []*ops.Node) []*ops.Pod {
	var pods []*ops.Pod
	for _, n := range nodes {
		for _, p := range n.Pods {
			if p.Moves() && !p.Bare() && (!p.Terminating || p.Owner.Kind == "StatefulSet") {
				pods = append(pods, p)
			}
		}
	}
	return pods
}

// DemandOf gathers the pods that would have to leave a pool.
func DemandOf(k *ops.Kube, c ops.Cluster, pool string) *Demand {
	nodes := k.NodesOf(pool)
	pods := Leaving(nodes)
	if slices.ContainsFunc(pods, func(p *ops.Pod) bool { return len(affinityTerms(p)) > 0 }) {
		nodes = k.Nodes
	}
	return newDemand(withNodes(k, nodes), c, pool, pods)
}

// DemandFor is the demand of pods that take the place of all those that can leave a pool. Each new node also runs the
// pods perNode, besides those of DaemonSets. Every other node of the cluster counts for rules about other pods.
func DemandFor(k *ops.Kube, c ops.Cluster, pool string, pods, perNode []*ops.Pod) *Demand {
	related := slices.ContainsFunc(pods, dependsOnPods)
	var nodes []*ops.Node
	for _, n := range k.Nodes {
		if n.Pool == pool {
			n = new(*n)
			n.Pods = seq.Filter(n.Pods, func(p *ops.Pod) bool { return !p.Moves() })
		}
		if n.Pool == pool || related || slices.ContainsFunc(n.Pods, HasWideAntiAffinity) {
			nodes = append(nodes, n)
		}
	}
	d := newDemand(withNodes(k, nodes), c, pool, pods)
	d.perNode, d.strict = perNode, true
	return d
}

func newDemand(k *ops.Kube, c ops.Cluster, pool string, pods []*ops.Pod) *Demand {
	d := &Demand{
		kube: k, cluster: c, pool: pool, pods: pods, daemons: daemonsOf(k).asAdmitted(k.Nodes),
		builds: map[build]*Packing{}, packings: map[string]*Packing{}, models: map[string]*resizable{},
	}
	// Sizes share a Packing, and with it its Node, only if no template tells them apart either.
	all, seen := slices.Clone(pods), map[*ops.PodShape]bool{}
	for _, w := range k.Workloads {
		if w.Template != nil && (w.ID.Kind == "DaemonSet" || w.Wanted == 0) {
			all = append(all, w.Template)
		}
	}
	for _, p := range all {
		if !seen[p.PodShape] && SelectsOn(p.PodShape, labelsOfSizes...) {
			d.selectors = append(d.selectors, selectorOf(p.PodShape))
			d.byName = d.byName || SelectsOn(p.PodShape, namingLabels...)
		}
		seen[p.PodShape] = true
	}
	return d
}

var (
	namingLabels  = slices.Concat(SizeLabels, acceleratorLabels, []string{cpuLabel})
	labelsOfSizes = slices.Concat(namingLabels, []string{memoryLabel, corev1.LabelArchStable, "beta.kubernetes.io/arch"})
)

// On prepares the pods for nodes of the blueprint. Blueprints that the pods cannot tell apart share the result.
func (d *Demand) On(b Blueprint) *Packing {
	key := build{
		pool: b.Pool.Name, settings: string(b.Pool.Spec.With(props.Unset(props.VMSize))), cores: b.Size.UsableVCPUs, gpus: b.Size.GPUs,
		disks: b.Size.MaxDataDisks, memoryGiB: b.Size.MemoryGiB, arm64: b.Size.Arm64, sameAsTheLiveNode: slices.ContainsFunc(d.kube.Nodes, b.sameSize),
	}
	if d.byName || b.Size.GPUs > 0 {
		key.size = b.Size.Name
	}
	if d.builds[key] != nil {
		return d.builds[key]
	}
	nodes := b.Nodes(d.kube, d.cluster, max(1, len(b.Pool.Zones())))
	var selected []bool
	for _, n := range nodes {
		selected = append(selected, seq.Map(d.selectors, func(selects func(*corev1.Node) bool) bool { return selects(apiNode(n)) })...)
	}
	model := fmt.Sprint(key.pool, key.settings, key.sameAsTheLiveNode, key.gpus > 0, nodes[0].UnknownLabels, selected)
	name := fmt.Sprint(model, nodes[0].Allocatable, key.disks)
	if d.packings[name] == nil {
		d.packings[name] = newPacking(d, b, nodes, model)
	}
	d.builds[key] = d.packings[name]
	return d.builds[key]
}

// Nodes is how many nodes of the pool, at this size, the pods need. It is 0 if some pod fits no such node.
func (d *Demand) Nodes(pool ops.Pool, size ops.Size) int {
	if len(d.pods) == 0 {
		return 1
	}
	return d.On(Blueprint{Pool: pool, Size: size, Like: d.pool}).Nodes()
}
