package rotate

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

// shortage is a placement in which some pods fit on no node.
type shortage struct {
	kube     *ops.Kube
	pods     []*ops.Pod
	closed   []string
	unplaced []fit.Verdict
}

// shortage is empty if the pods have somewhere to go, beside those that are already looking for a node.
func (d drain) shortage(leaving []*pod) shortage {
	var pods []*ops.Pod
	for _, p := range leaving {
		// Only a StatefulSet waits for the old pod to end before it makes the new one.
		remade := (p.Replaced() || p.OfJob()) && (!p.Terminating || p.Owner.Kind == "StatefulSet")
		if remade && !d.seen.predicted && !d.accept.Covers(ops.CheckPodFit, p.workload.id.String()) {
			pods = append(pods, p.Pod)
		}
	}
	if len(pods) == 0 || d.fitOnSample(pods) {
		return shortage{}
	}
	s := shortage{kube: new(*d.kube), closed: names(d.outgoing)}
	s.kube.Nodes = fit.WithDiskLimits(d.kube.Nodes, d.seen.Sizes)
	// A pod that fits nowhere today takes no room from these.
	rivals := slices.Clone(d.kube.Unbound)
	if len(rivals) > 0 {
		for _, v := range fit.Unplaced(s.kube, d.kube.Unbound, s.closed, nil) {
			rivals = slices.DeleteFunc(rivals, func(p *ops.Pod) bool { return p == v.Pod })
		}
	}
	s.pods = slices.Concat(pods, rivals)
	s.unplaced = fit.Unplaced(s.kube, s.pods, s.closed, nil)
	return s
}

// fitOnSample tries the pods on a few nodes with free room, which in a large cluster is nearly always enough.
func (d drain) fitOnSample(pods []*ops.Pod) bool {
	pods = slices.Concat(pods, seq.Filter(d.kube.Unbound, func(p *ops.Pod) bool { return p.Unschedulable == "" }))
	var least ops.Resources
	for _, p := range pods {
		least.MilliCPU, least.Memory = max(least.MilliCPU, p.Requests.MilliCPU), max(least.Memory, p.Requests.Memory)
	}
	candidates := d.nodes
	if d.incoming != "" {
		candidates = d.pools[d.incoming]
	}
	const spare = 6 // nodes, for pods that are tied to a zone
	var sample []*ops.Node
	for _, n := range candidates {
		if !n.outgoing && n.Ready && !n.Cordoned && len(n.pods) < n.MaxPods &&
			n.Allocatable.MilliCPU-n.Requested.MilliCPU >= least.MilliCPU && n.Allocatable.Memory-n.Requested.Memory >= least.Memory {
			if sample = append(sample, n.Node); len(sample) == len(pods)+spare {
				break
			}
		}
	}
	if slices.ContainsFunc(pods, func(p *ops.Pod) bool { return len(p.Claims) > 0 }) {
		sample = fit.WithDiskLimits(sample, d.seen.Sizes)
	}
	return d.wideAntiAffinity == 0 && fit.FitOn(d.kube, pods, sample)
}

// needsRoom holds pods back until each has somewhere to go.
func (d drain) needsRoom(s shortage) *Decision {
	if len(s.unplaced) == 0 {
		return nil
	}
	if d.makeRoom != nil {
		if grow := d.makeRoom(s); grow != nil {
			return grow
		}
	}
	// A Pending pod that is left over shows that the evictions would take its room.
	blamed := s.pods[0]
	if at := slices.IndexFunc(s.unplaced, func(v fit.Verdict) bool { return v.Pod.Node != "" }); at >= 0 {
		s.unplaced, blamed = s.unplaced[at:], s.unplaced[at].Pod
	}
	wait := Decision{Verb: Wait, Reason: fmt.Sprintf("room for pod %s: %s", s.unplaced[0].Pod, s.unplaced[0].Reason)}
	return d.decide("room", wait.withRemedy("Add nodes that the pod can run on", ops.CheckPodFit.For(blamed.Workload().String())))
}

// thoseThatFit returns the pods that fit beside the terminating ones. If none does, the decision says why.
func (d drain) thoseThatFit(pods, ending []*pod) ([]*pod, *Decision) {
	all := d.shortage(slices.Concat(pods, ending))
	for s := all; len(s.unplaced) > 0; s = d.shortage(slices.Concat(pods, ending)) {
		fewer := slices.DeleteFunc(slices.Clone(pods), func(p *pod) bool {
			return slices.ContainsFunc(s.unplaced, func(v fit.Verdict) bool { return v.Pod == p.Pod })
		})
		if len(fewer) == len(pods) {
			fewer = pods[:len(pods)/2]
		}
		if pods = fewer; len(pods) == 0 {
			return nil, d.needsRoom(all)
		}
	}
	return pods, nil
}
