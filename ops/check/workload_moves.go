package check

import (
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
)

// relocation is one move of pods, in the cluster as it will be by then.
type relocation struct {
	*Subject
	nodes  []*ops.Node
	pods   []*ops.Pod
	pinned []fit.Verdict
	closed []string
	// incoming is the pool that receives the pods, or nil. It has live nodes now, and will have count in total.
	incoming    *fit.Blueprint
	live, count int
	temporary   bool
}

// relocations follows the pods through the moves. Those that went to a temporary pool move again.
func (s *Subject) relocations() []relocation {
	nodes := s.nodesWithDiskLimits()
	if len(s.Moves) == 0 {
		r := s.relocationFrom(nodes, s.outgoing())
		if s.Change.Replace {
			r.incoming, r.live, r.count = new(s.blueprint(*s.From)), len(ops.Running(s.Kube().NodesOf(s.From.Name))), s.To.Count+len(s.Change.Nodes)
		}
		return []relocation{r}
	}
	var all []relocation
	var carried []*ops.Pod
	for i, m := range s.Moves {
		r := s.relocationFrom(nodes, (&ops.Kube{Nodes: nodes}).NodesOf(m.From.Name))
		r.pods = slices.Concat(carried, r.pods)
		if m.To != nil {
			r.receiveOn(*m.To)
			r.temporary = i+1 < len(s.Moves) && s.Moves[i+1].From.Name == m.To.Name
		}
		all = append(all, r)
		nodes = slices.DeleteFunc(slices.Concat(r.nodes, r.added(r.count, 0)), func(n *ops.Node) bool { return n.Pool == m.From.Name })
		if carried = nil; r.temporary {
			carried = r.pods
		}
	}
	return all
}

func (s *Subject) relocationFrom(nodes, outgoing []*ops.Node) relocation {
	r := relocation{Subject: s, nodes: nodes, closed: ops.NodeNames(outgoing)}
	r.pods, r.pinned = s.leaving(outgoing)
	return r
}

// pinnedByName is a cause that the scheduler never sees.
const pinnedByName fit.Cause = -1

// leaving returns the pods that need another node and, separately, those whose template names a node that will be gone.
func (s *Subject) leaving(nodes []*ops.Node) (pods []*ops.Pod, pinned []fit.Verdict) {
	for _, p := range fit.Leaving(nodes) {
		switch node := s.pinnedTo(p); {
		case node != "":
			named := func(n *ops.Node) bool { return n.Name == node }
			if slices.ContainsFunc(nodes, named) || !slices.ContainsFunc(s.Kube().Nodes, named) {
				pinned = append(pinned, fit.Verdict{Pod: p, Cause: pinnedByName, Reason: "its template sets nodeName to " + node})
			}
		case !p.NodeBound:
			pods = append(pods, p)
		}
	}
	return pods, pinned
}

// pinnedTo is the node that the template of the pod's workload names, if it names one.
func (s *Subject) pinnedTo(p *ops.Pod) string {
	if w := s.Kube().Workloads[p.Owner]; w != nil && w.Template != nil {
		return w.Template.Node
	}
	return ""
}

// receiveOn sets the incoming pool, and accounts for the nodes that it already has after a resume or a rollback.
func (r *relocation) receiveOn(pool ops.Pool) {
	r.incoming, r.count = new(r.blueprint(pool)), pool.Count
	var nodes []*ops.Node
	for _, n := range r.nodes {
		if n.Pool == pool.Name {
			if n.Deallocated || !n.Ready && r.Intent.Direction != ops.Back {
				continue // the run waits for it, or for one in its place, so it counts as a new node
			}
			if r.live++; n.DrainAnnotation != nil && n.DrainAnnotation.Cordoned {
				n = new(*n)
				n.Cordoned = false
				n.Taints = slices.DeleteFunc(slices.Clone(n.Taints), func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
			}
		}
		nodes = append(nodes, n)
	}
	r.nodes = nodes
}

func (s *Subject) blueprint(pool ops.Pool) fit.Blueprint {
	b := fit.Blueprint{Pool: pool, Like: s.From.Name}
	if len(s.Moves) > 0 {
		b.Like = s.Moves[0].From.Name
	}
	like, _ := s.Cluster.Pool(b.Like)
	b.Size, _ = s.Size(pool)
	b.LikeSize, _ = s.Size(like)
	return b
}

func (s *Subject) nodesWithDiskLimits() []*ops.Node {
	return fit.WithDiskLimits(s.Kube().Nodes, s.Sizes())
}

func (s *Subject) kubeWith(nodes []*ops.Node) *ops.Kube {
	k := *s.Kube()
	k.Nodes = nodes
	return &k
}

func (r relocation) added(count, firstZone int) []*ops.Node {
	if r.incoming == nil || count <= r.live {
		return nil
	}
	b := *r.incoming
	b.FirstZone = firstZone
	return b.Nodes(r.Kube(), r.Cluster, count-r.live)
}

// place tries each way in which Azure might distribute the remainder of the nodes among the zones.
func (r relocation) place(count int) fit.Result {
	ways := 1
	if r.incoming != nil {
		if zones := len(r.incoming.Pool.Zones()); zones > 1 && max(0, count-r.live)%zones != 0 {
			ways = zones
		}
	}
	k := r.kubeWith(r.nodes)
	var best, worst fit.Result
	for way := range ways {
		added := r.added(count, way)
		result := fit.Drain(k, slices.Concat(r.pods, competingPendingPods(k, r.closed, added)), r.closed, added, r.Change.Drain.Batch.Of(len(r.closed)))
		if way == 0 || len(result.Unplaced) < len(best.Unplaced) {
			best = result
		}
		if !result.Fits() {
			worst = result
		}
	}
	if len(best.Unplaced) == 0 {
		best.Tight = slices.Concat(worst.Unplaced, worst.Tight)
	}
	return best
}

// competingPendingPods are the Pending pods that would take room before the first eviction.
func competingPendingPods(k *ops.Kube, closed []string, added []*ops.Node) []*ops.Pod {
	pods := slices.DeleteFunc(slices.Clone(k.Unbound), func(p *ops.Pod) bool { return p.Terminating || !p.Moves() || p.Unmodelled != "" })
	if len(pods) == 0 {
		return nil
	}
	result := fit.Place(k, pods, closed, added)
	out := map[*ops.Pod]bool{}
	for _, v := range slices.Concat(result.Unplaced, result.Tight, result.Unknown) {
		out[v.Pod] = true
	}
	return slices.DeleteFunc(pods, func(p *ops.Pod) bool { return out[p] })
}

// enough is a count above the planned one at which every pod fits, or 0 if there is none.
func (r relocation) enough(left []fit.Verdict) int {
	countIrrelevant := func(v fit.Verdict) bool { return v.Cause == fit.Selector || v.Cause == fit.Taint }
	if r.incoming == nil || r.Change.Replace || slices.ContainsFunc(left, countIrrelevant) {
		return 0
	}
	most := min(r.count+(len(left)+2)*max(1, len(r.incoming.Pool.Zones())), props.MaxPoolNodes)
	if most <= r.count || !r.place(most).Fits() {
		return 0
	}
	return r.count + 1 + sort.Search(most-r.count-1, func(i int) bool { return r.place(r.count + 1 + i).Fits() })
}
