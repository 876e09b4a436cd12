package check

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/rotate"
	"akspool/ops/seq"
)

// missingDaemons finds the DaemonSets that would not run on the pools that the pods move to.
func missingDaemons(s *Subject) []ops.Finding {
	daemons := s.outgoingDaemons()
	if len(daemons) == 0 {
		return nil
	}
	receivers, ended := s.receivingPools(), s.daemonsWithoutNodes()
	var findings []ops.Finding
	for _, w := range daemons {
		var lacking []string
		var why fit.Verdict
		for _, t := range receivers {
			if !slices.Contains(t.daemons, w.ID) {
				lacking, why = append(lacking, t.name), whyExcluded(w.Template, t.node)
			}
		}
		f := warning(remedyFor(why, false), "DaemonSet %s would not run on %s, so the pods would run there without it: %s", w.ID, strings.Join(lacking, " or "), why.Reason)
		serving := slices.IndexFunc(s.Kube().Balancers, func(b *ops.Balancer) bool { return b.Serves(w.Template) })
		switch {
		case s.guessesLabelsFor(w.Template.PodShape):
			f = unknown(s.unknownSizeFix(), "whether DaemonSet %s would run on %s is not known, because that size's architecture and GPUs are unknown", w.ID, s.To.Size)
		case s.guessedLabel(w.Template.PodShape) != "":
			f = s.unknownMatch(w)
		case serving >= 0 && slices.Contains(ended, w):
			f = s.lossFinding("Allow it to run on the remaining nodes and on the new ones.", "DaemonSet %s would have no node left, which cuts off the load balancer of Service %s",
				w.ID, s.Kube().Balancers[serving].Name)
			if why.Reason != "" {
				f.Message, f.Fix = f.Message+": "+why.Reason, remedyFor(why, false)
			}
		case len(lacking) == 0:
			continue
		}
		findings = append(findings, about([]*ops.Pod{w.Template}, f))
	}
	return findings
}

// daemonsWithoutNodes returns the DaemonSets that have Ready pods and would, at least for a while, have no node.
func (s *Subject) daemonsWithoutNodes() []*ops.Workload {
	if s.Effects.KubernetesOnly || s.Plan.Upgrades() || s.azurePicks() {
		return nil
	}
	outgoing := map[string]bool{}
	for _, n := range s.outgoing() {
		outgoing[n.Name] = true
	}
	elsewhere := map[ops.WorkloadID]bool{}
	for p := range s.Kube().Pods {
		if !p.Moves() && p.Ready && !outgoing[p.Node] {
			elsewhere[p.Owner] = true
		}
	}
	confined := seq.Filter(s.outgoingDaemons(), func(w *ops.Workload) bool { return w.Available > 0 && !elsewhere[w.ID] })
	if len(confined) == 0 || !s.Change.Replace && !slices.ContainsFunc(s.Moves, func(m rotate.Move) bool { return m.To != nil }) {
		return confined
	}
	receivers := s.receivingPools()
	return seq.Filter(confined, func(w *ops.Workload) bool {
		return !s.guessesLabelsFor(w.Template.PodShape) && s.guessedLabel(w.Template.PodShape) == "" &&
			slices.ContainsFunc(receivers, func(t receivingPool) bool { return !slices.Contains(t.daemons, w.ID) })
	})
}

// outgoingDaemons are the DaemonSets that have a pod on the pool that is emptied first.
func (s *Subject) outgoingDaemons() []*ops.Workload {
	nodes := s.outgoing()
	if len(s.Moves) > 0 {
		nodes = s.Kube().NodesOf(s.Moves[0].From.Name)
	}
	var daemons []*ops.Workload
	for _, n := range nodes {
		for _, p := range n.Pods {
			if p.Owner.Kind != "DaemonSet" {
				continue
			}
			if w := s.Kube().Workloads[p.Owner]; w != nil && w.Template != nil && !slices.Contains(daemons, w) {
				daemons = append(daemons, w)
			}
		}
	}
	return daemons
}

// receivingPool is a pool that takes pods, with one of its nodes.
type receivingPool struct {
	name    string
	node    *ops.Node
	daemons []ops.WorkloadID
}

func (s *Subject) receivingPoolOf(name string, nodes []*ops.Node) receivingPool {
	t := receivingPool{name: name, node: nodes[0]}
	for _, inZone := range seq.Group(nodes, func(n *ops.Node) string { return n.Zone }) {
		t.daemons = append(t.daemons, fit.Daemons(s.Kube(), inZone[0])...)
	}
	for _, n := range nodes {
		for _, p := range n.Pods {
			if p.Owner.Kind == "DaemonSet" && !slices.Contains(t.daemons, p.Owner) {
				t.daemons = append(t.daemons, p.Owner)
			}
		}
	}
	return t
}

func (s *Subject) receivingPools() []receivingPool {
	var receivers []receivingPool
	for _, r := range s.relocations() {
		if r.incoming == nil {
			return r.otherPools()
		}
		name := "pool " + r.incoming.Pool.Name
		if r.temporary {
			name = "the temporary " + name
		} else if r.incoming.Pool.Name == s.From.Name && r.live == 0 {
			name = "the new " + name
		}
		receivers = append(receivers, s.receivingPoolOf(name, slices.Concat(r.kubeWith(r.nodes).NodesOf(r.incoming.Pool.Name), r.added(max(r.count, 1), 0))))
	}
	return receivers
}

// otherPools returns the pools that can run some of the pods, if all nodes of their own pool are drained.
func (r relocation) otherPools() []receivingPool {
	if r.From == nil || len(r.closed) < len(ops.Running(r.Kube().NodesOf(r.From.Name))) {
		return nil
	}
	shapes := seq.Group(r.pods, func(p *ops.Pod) *ops.PodShape { return p.PodShape })
	open := seq.Filter(r.nodes, func(n *ops.Node) bool { return n.Group() != "" && n.Pool != r.From.Name && n.Ready && !n.Cordoned })
	var receivers []receivingPool
	for _, nodes := range seq.Group(open, (*ops.Node).Group) {
		if slices.ContainsFunc(shapes, func(alike []*ops.Pod) bool { return whyExcluded(alike[0], nodes[0]).Reason == "" }) {
			receivers = append(receivers, r.receivingPoolOf("pool "+nodes[0].Group(), nodes))
		}
	}
	return receivers
}

// whyExcluded says which selector or taint keeps a pod off a node. It has no Reason if none does.
func whyExcluded(p *ops.Pod, n *ops.Node) fit.Verdict {
	if !fit.Selects(p.PodShape, n) {
		return fit.Verdict{Pod: p, Cause: fit.Selector, Reason: "it selects " + fit.DescribeSelector(p.PodShape, n)}
	}
	if taint, repelled := fit.Untolerated(p.PodShape, n.Taints); repelled {
		return fit.Verdict{Pod: p, Cause: fit.Taint, Reason: fmt.Sprintf("it does not tolerate the taint %s", taint.ToString())}
	}
	return fit.Verdict{Pod: p}
}

// guessedLabel is a label that the pod selects on, and that Azure may give the resulting pool's nodes differently.
func (s *Subject) guessedLabel(p *ops.PodShape) string {
	if s.To == nil || len(s.Moves) == 0 && !s.reimagesLabels() || len(p.NodeSelector) == 0 && p.Affinity == nil {
		return ""
	}
	return fit.GuessedLabel(p, s.blueprint(*s.To).Nodes(s.Kube(), s.Cluster, 1)[0])
}

func (s *Subject) unknownMatch(w *ops.Workload) ops.Finding {
	return unknown("Check for yourself what the new nodes will have.", "whether %s %s would match the new nodes is not known, because their label %s is not",
		w.ID.Kind, w.ID, s.guessedLabel(w.Template.PodShape))
}

// guessesLabelsFor reports whether a pod selects labels that depend on the new VM size, and that size is not known.
func (s *Subject) guessesLabelsFor(p *ops.PodShape) bool {
	if s.To == nil || strings.EqualFold(s.To.Size, s.From.Size) {
		return false
	}
	_, listed := s.Size(*s.To)
	return !listed && fit.SelectsOn(p, corev1.LabelArchStable, "accelerator", "kubernetes.azure.com/accelerator")
}
