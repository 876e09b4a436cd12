package rotate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// ratio says that from outgoing nodes are replaced by to incoming ones.
type ratio struct{ from, to int }

// covering is the number of incoming nodes that replace this many outgoing ones.
func (r ratio) covering(outgoing int) int {
	if r.from == 0 {
		return max(r.to, outgoing)
	}
	return ceilDiv(r.to*outgoing, r.from)
}

// adjustRatio corrects the stored counts by what has happened since.
func (m *move) adjustRatio() {
	if m.back {
		m.ratio = ratio{m.ratio.to, m.ratio.from}
	}
	switch {
	case (m.back || m.from == nil) && m.to != nil && (m.to.Autoscaler.On || m.to.Stopped):
		m.ratio.to = m.to.Count // on the way back, an autoscaler that is still on shows that the pool was never drained
	case !m.back && m.from != nil && m.toName != "" && m.from.Count > m.ratio.from:
		grown := m.ratio.covering(m.from.Count)
		if m.finalSettings.Autoscaler.On {
			grown = min(grown, m.finalSettings.Autoscaler.Max)
		}
		m.ratio = ratio{m.from.Count, max(grown, m.ratio.to)}
	}
}

// deletedSoFar is the number of outgoing machines that --surge has already deleted.
func (m move) deletedSoFar() int { return max(0, m.ratio.from-m.from.Count) }

// wanted is the size that the incoming pool should have now.
func (m move) wanted() int {
	surge := m.in.Drain.Surge
	if surge == 0 || m.from == nil || m.ratio.from == 0 {
		return m.ratio.to
	}
	shed := m.deletedSoFar()
	nodes := max(m.ratio.to*shed/m.ratio.from+surge, m.ratio.covering(shed+1))
	if m.from.With(m.in.Edits...).System() {
		nodes = max(nodes, 2)
	}
	return min(nodes, m.ratio.to)
}

// batch is the number of occupied nodes to drain together.
func (m move) batch() int {
	opts := m.in.Drain
	if opts.Surge == 0 || m.to == nil {
		return opts.Batch.Of(m.from.Count)
	}
	nodes := 1
	most := opts.Batch.Of(m.ratio.from)
	if opts.Batch == (ops.Batch{}) {
		most = m.from.Count
	}
	for nodes < most && m.ratio.covering(m.deletedSoFar()+nodes+1) <= capacity(m.to) {
		nodes++
	}
	return nodes
}

// capacity is the count that a pool has, or that its autoscaler is about to give it.
func capacity(p *ops.Pool) int {
	if p.Autoscaler.On {
		return max(p.Count, p.Autoscaler.Min)
	}
	return p.Count
}

// resize goes through the minimum of an autoscaled pool, as Azure ignores its count.
func resize(p *ops.Pool, count int) props.Edits {
	if p.Autoscaler.On {
		return withAutoscalerNote(*p, intentOn(p), ops.Autoscaler{On: true, Min: count, Max: max(p.Autoscaler.Max, count)}.Edits())
	}
	return props.Edits{props.Set(props.Count, count)}
}

func (m move) grow() *Decision {
	if m.to == nil || capacity(m.to) >= m.wanted() {
		return nil
	}
	return m.growTo(m.wanted())
}

func (m move) growTo(count int) *Decision {
	step := line(ops.UpdatePool, "grow", m.to.Name, "Grow %s to %s", m.to.Name, txt.Plural(max(count, m.ratio.to), "node"))
	if m.in.Drain.Surge > 0 {
		step.Title += ", batch by batch"
	}
	return update(step, ops.EstimateGrow, resize(m.to, count)...)
}

// makeRoom adds a node when pods do not fit and one more would help. The autoscaler would not, until the pods
// were evicted and Pending. It stays within the plan: the pool's full size, or its autoscaler's maximum.
func (m move) makeRoom(s shortage) *Decision {
	if m.to != nil && m.regrowthFailed() {
		return failedPool(m.to)
	}
	if m.to == nil || capacity(m.to) >= max(m.ratio.to, m.finalSettings.Autoscaler.Max) {
		return nil
	}
	nodes := slices.DeleteFunc(s.kube.NodesOf(m.to.Name), func(n *ops.Node) bool { return !n.Ready || n.Cordoned || hasStartupTaint(n) })
	if len(nodes) < capacity(m.to) {
		return nil // room is on its way
	}
	if len(nodes) > 0 && len(fit.Unplaced(s.kube, s.pods, s.closed, emptyCopies(nodes, m.to.Zones()))) >= len(s.unplaced) {
		return nil
	}
	return m.growTo(capacity(m.to) + 1)
}

// emptyCopies are empty copies of the nodes, standing for what a larger pool would offer. Under --surge that includes
// zones which the pool has not reached yet.
func emptyCopies(nodes []*ops.Node, zones []string) []*ops.Node {
	copies := seq.Map(nodes, func(n *ops.Node) *ops.Node { return emptyCopy(n, n.Zone) })
	region, _, _ := strings.Cut(nodes[0].Zone, "-")
	for _, number := range zones {
		if zone := region + "-" + number; !slices.ContainsFunc(nodes, func(n *ops.Node) bool { return n.Zone == zone }) {
			copies = append(copies, emptyCopy(nodes[0], zone))
		}
	}
	return copies
}

func emptyCopy(n *ops.Node, zone string) *ops.Node {
	twin := *n
	twin.Name, twin.Zone, twin.Pods, twin.Requested = n.Name+"-twin-"+zone, zone, nil, ops.Resources{}
	twin.Labels = map[string]string{}
	for key, value := range n.Labels {
		if value == n.Zone && strings.HasSuffix(key, "/zone") {
			value = zone
		}
		twin.Labels[key] = value
	}
	twin.Labels[corev1.LabelHostname] = twin.Name
	return &twin
}

// deleteDrainedMachines frees quota under --surge. The last batch is deleted with the pool, which must keep a node.
func (m move) deleteDrainedMachines(d drain) *Decision {
	if m.in.Drain.Surge == 0 || m.to == nil {
		return nil
	}
	drained := seq.Filter(d.outgoing, func(n *node) bool { return n.begun && d.empty(n) && len(n.returned) == 0 })
	left := len(d.outgoing) - len(drained)
	// Nodes outlive their machines for a moment, so the pool's count says whether any is still to be deleted.
	if len(drained) == 0 || left == 0 || left >= m.from.Count {
		return nil
	}
	step := line(ops.DeleteMachines, "shed", m.from.Name, "Delete the machines of %s as they are drained", m.from.Name)
	step.Estimate = ops.EstimateDelete
	return deletionGuard{step: step, opts: m.in.Drain, accept: m.in.Accept}.deleteMachines(m.seen.Proof, names(drained))
}
