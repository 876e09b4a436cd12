package rightsize

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// load is what a pool has to hold.
type load struct {
	demand  *fit.Demand
	pods    []*ops.Pod
	pending []*ops.Pod // those of them that have no node yet
	// largest is the most CPU and the most memory that any one pod is seen to use.
	largest ops.Resources
	// standing are the templates of the DaemonSets on the pool, and of the workloads without pods that only it can run.
	standing []*ops.Workload
	notes    []string
}

func loadOf(k *ops.Kube, c ops.Cluster, today fit.Blueprint, use ops.UsageSample) *load {
	l, nodes := &load{}, k.NodesOf(today.Pool.Name)
	var perNode []*ops.Pod
	for _, n := range nodes {
		var own []*ops.Pod
		for _, p := range n.Pods {
			switch {
			case p.Terminating && p.Owner.Kind != "StatefulSet":
			case p.Moves() && !p.NodeBound:
				l.pods = append(l.pods, p)
			case p.Owner.Kind != "DaemonSet" || k.Workloads[p.Owner] == nil:
				own = append(own, p)
			}
		}
		if len(own) > len(perNode) {
			perNode = own
		}
	}
	example := today.Nodes(k, c, 1)[0]
	l.addPending(k, c, today, example)
	l.raiseToUse(use)
	l.findStanding(k, example)
	bySize := seq.Filter(slices.Concat(l.pods, seq.Map(l.standing, func(w *ops.Workload) *ops.Pod { return w.Template })),
		func(p *ops.Pod) bool { return fit.SelectsOn(p.PodShape, fit.SizeLabels...) })
	if len(bySize) > 0 {
		l.notes = append(l.notes, fmt.Sprintf("Only the sizes that the selectors of %s match are considered.", workloadsOf(bySize)))
	}
	l.demand = fit.DemandFor(k, c, today.Pool.Name, l.pods, perNode)
	return l
}

// addPending takes the pods that another node of the pool would take, even if another pool could too.
func (l *load) addPending(k *ops.Kube, c ops.Cluster, today fit.Blueprint, example *ops.Node) {
	type kind struct {
		shape  *ops.PodShape
		claims string
	}
	waiting := seq.Filter(k.Unbound, func(p *ops.Pod) bool {
		_, repelled := fit.Untolerated(p.PodShape, example.Taints)
		return p.Moves() && !p.Terminating && !repelled
	})
	var left []*ops.Pod
	for _, alike := range seq.Group(waiting, func(p *ops.Pod) kind { return kind{p.PodShape, strings.Join(p.Claims, ",")} }) {
		if fit.WhyNot(k, c, today.Pool, today.Size, alike[0]) == "" {
			l.pending = append(l.pending, alike...)
		} else if fit.Selects(alike[0].PodShape, example) {
			left = append(left, alike...)
		}
	}
	l.pods = append(l.pods, l.pending...)
	l.note(l.pending, "Room is included for %s of %s that the pool could run.", "Pending pod")
	l.note(left, "No room is included for %s of %s that another node of today's size would not take either.", "Pending pod")
}

// raiseToUse gives a pod that has no request what it uses now, so that it does not count as free.
func (l *load) raiseToUse(use ops.UsageSample) {
	var measured, free []*ops.Pod
	for i, p := range l.pods {
		used, known := use[p.String()]
		l.largest.MilliCPU, l.largest.Memory = max(l.largest.MilliCPU, used.MilliCPU), max(l.largest.Memory, used.Memory)
		switch {
		case p.Requests.MilliCPU > 0 && p.Requests.Memory > 0:
		case !known:
			free = append(free, p)
		default:
			raised := new(*p)
			if raised.PodShape = new(*p.PodShape); p.Requests.MilliCPU == 0 {
				raised.Requests.MilliCPU = used.MilliCPU
			}
			if p.Requests.Memory == 0 {
				raised.Requests.Memory = used.Memory
			}
			l.pods[i], measured = raised, append(measured, p)
		}
	}
	l.note(measured, "There is no CPU or no memory request on %s of %s, so the present use stands in for it.", "pod")
	l.note(free, "There is no CPU or no memory request on %s of %s, and no measurement either, so the pool may need more than its requests show.", "pod")
}

func (l *load) note(pods []*ops.Pod, format, noun string) {
	if len(pods) > 0 {
		l.notes = append(l.notes, fmt.Sprintf(format, txt.Plural(len(pods), noun), workloadsOf(pods)))
	}
}

func workloadsOf(pods []*ops.Pod) string {
	return txt.Enumerate(seq.Distinct(seq.Map(pods, func(p *ops.Pod) string { return p.Workload().String() })), 3)
}

func (l *load) findStanding(k *ops.Kube, example *ops.Node) {
	for _, w := range k.Workloads {
		if w.Template == nil || w.ID.Kind != "DaemonSet" && w.Wanted > 0 || !fit.Admits(example, w.Template.PodShape) || !w.Template.Requests.CPUAndMemoryWithin(example.Allocatable) {
			continue
		}
		elsewhere := func(n *ops.Node) bool {
			return n.Pool != example.Pool && w.Template.Requests.CPUAndMemoryWithin(n.Allocatable) && fit.Admits(n, w.Template.PodShape)
		}
		if w.ID.Kind == "DaemonSet" || !slices.ContainsFunc(k.Nodes, elsewhere) {
			l.standing = append(l.standing, w)
		}
	}
}

// strands reports whether a workload that has no pod to place could not run on nodes of this kind, or one pod uses more
// than such a node has.
func (l *load) strands(p *fit.Packing) bool {
	return !l.largest.CPUAndMemoryWithin(p.Room) || slices.ContainsFunc(l.standing, func(w *ops.Workload) bool {
		return w.ID.Kind != "DaemonSet" && !w.Template.Requests.CPUAndMemoryWithin(p.Room) || !fit.Admits(p.Node, w.Template.PodShape)
	})
}
