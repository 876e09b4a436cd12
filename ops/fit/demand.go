package fit

import (
	"slices"
	"sync"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Demand is the pods of one pool, ready to be tried on many sizes. It is safe for concurrent use.
type Demand struct {
	kube    *ops.Kube // with only the nodes that bear on the answer, all of them closed
	closed  []string
	cluster ops.Cluster
	pool    string
	pods    []*ops.Pod
	bySize  bool // some pod selects sizes by name

	answers sync.Map // by question: most sizes of a region differ in nothing that pods notice
}

type demandKey struct {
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
	d := &Demand{cluster: c, pool: pool, pods: Leaving(nodes)}
	if slices.ContainsFunc(d.pods, func(p *ops.Pod) bool { return len(affinityTerms(p)) > 0 }) {
		nodes = k.Nodes
	}
	d.kube, d.closed = withNodes(k, nodes), seq.Map(nodes, func(n *ops.Node) string { return n.Name })
	d.bySize = slices.ContainsFunc(d.pods, func(p *ops.Pod) bool { return SelectsOn(p.PodShape, SizeLabels...) }) ||
		slices.ContainsFunc(daemonsOf(k), func(d daemon) bool { return SelectsOn(d.pod.PodShape, SizeLabels...) })
	return d
}

// Nodes is how many nodes of the pool, at this size, the pods need. It is 0 if some pod fits no such node.
func (d *Demand) Nodes(pool ops.Pool, size ops.Size) int {
	if len(d.pods) == 0 {
		return 1
	}
	b := Blueprint{Pool: pool, Size: size, Like: d.pool}
	q := demandKey{
		pool: pool.Name, settings: string(pool.Spec.With(props.Unset(props.VMSize))), cores: size.UsableVCPUs, gpus: size.GPUs,
		disks: size.MaxDataDisks, memoryGiB: size.MemoryGiB, arm64: size.Arm64, sameAsTheLiveNode: slices.ContainsFunc(d.kube.Nodes, b.sameSize),
	}
	if d.bySize {
		q.size = size.Name
	}
	answer, known := d.answers.Load(q)
	if !known {
		answer = d.search(b)
		d.answers.Store(q, answer)
	}
	return answer.(int)
}

func (d *Demand) search(b Blueprint) int {
	var nodes []*ops.Node
	fits := func(count int, e effort) bool {
		if count > len(nodes) {
			nodes = b.Nodes(d.kube, d.cluster, count)
		}
		return newModel(d.kube, d.pods, d.closed, nodes[:count], everyPod).fits(e)
	}
	// More than one node for each pod and zone cannot help.
	most := min(len(d.pods)*max(1, len(b.Pool.Zones())), props.MaxPoolNodes)
	tooFew := min(d.atLeast(b), most) - 1
	enough := tooFew + 1
	for step := 1 + enough/8; !fits(enough, quick); step *= 3 {
		if enough == most {
			return 0
		}
		tooFew, enough = enough, min(enough+step, most)
	}
	// The search stops within 3%, because the scheduler's own results vary by more than that.
	count := enough
	for count-tooFew > 1+count/32 {
		if middle := (tooFew + count) / 2; fits(middle, quick) {
			count = middle
		} else {
			tooFew = middle
		}
	}
	// The plan checks the count with more trials, and must not warn about a count that akspool chose.
	for spare := range 3 {
		if more := min(count+spare*(1+count/32), most); fits(more, thorough) {
			return more
		}
	}
	return count
}

// atLeast is the number of nodes that the sum of the requests needs.
func (d *Demand) atLeast(b Blueprint) int {
	n := b.Nodes(d.kube, d.cluster, 1)[0]
	var cpu, memory, pods int64
	for _, p := range d.pods {
		cpu, memory, pods = cpu+p.Requests.MilliCPU, memory+p.Requests.Memory, pods+1
	}
	nodes := func(asked, each int64) int { return int((asked + each - 1) / max(1, each)) }
	return max(1, nodes(cpu, n.Allocatable.MilliCPU), nodes(memory, n.Allocatable.Memory), nodes(pods, int64(n.MaxPods)))
}
