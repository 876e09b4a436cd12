package check

import (
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

// Turns follows a cluster's pods through the changes of several of its pools. Each plan by itself counts on the other pools as
// they are now, so the pods of two pools can each seem to fit on the other.
type Turns struct {
	Facts *facts.Set

	// After the turns so far: the present nodes that are left, the new ones, and the pods that need another node.
	nodes, added []*ops.Node
	displaced    []*ops.Pod
	// reported are the workloads that a finding has named already.
	reported []string
}

// Next takes the plan of the next turn, and reports the pods that would have no node after it, unless a plan has said so.
func (t *Turns) Next(p ops.Plan) []ops.Finding {
	s := &Subject{Plan: p, Change: p.Change, Facts: t.Facts, Cluster: t.Facts.Cluster, From: p.From, To: p.To, Intent: p.Intent, WithoutKube: p.Change.Drain.None}
	if s.Kube() == nil || s.startsRotation() && len(s.Sizes()) == 0 {
		return nil // the plan says what is unknown
	}
	if t.nodes == nil {
		t.nodes = s.nodesWithDiskLimits()
	}
	for _, f := range p.Findings {
		if (f.Check == checkStranded || f.Check == ops.CheckPodFit) && (f.Severity == ops.Blocker || f.Accepted || s.relabels()) {
			t.reported = append(t.reported, f.Objects...)
		}
	}
	name, report := checkStranded, OverridableBlocker
	switch {
	case s.startsRotation():
		name = ops.CheckPodFit
		pods := t.remove(s, s.Kube().NodesOf(s.From.Name))
		t.add(s, min(s.To.MostNodes(), s.To.Count+pods)) // the drain adds nodes up to the autoscaler's maximum
	case s.relabels() || s.reimagesLabels():
		report = warning
		evicted, unschedulable := s.update(t.nodes)
		t.displaced = slices.Concat(t.displaced, fit.Leaving([]*ops.Node{{Pods: evicted}}), unschedulable)
	case s.picks():
		name = ops.CheckPodFit
		t.remove(s, seq.Filter(s.Kube().Nodes, func(n *ops.Node) bool { return slices.Contains(s.Change.Nodes, n.Name) }))
	case s.To.Count < s.From.Count:
		pool := ops.Running(s.ScaledNodes())
		t.remove(s, s.PickNodes(nil, pool, min(len(pool), s.From.Count-s.To.Count)).Nodes)
	default:
		t.add(s, s.To.Count-s.From.Count)
		return nil
	}
	var findings []ops.Finding
	for _, alike := range alikeVerdicts(fit.Place(s.kubeWith(t.nodes), t.displaced, nil, t.added).Unplaced) {
		f := aboutVerdicts(alike, report("Leave one of these pools out. "+remedyFor(alike[0], false), "%s would have no node: %s", podsOfVerdicts(alike), alike[0].Reason))
		if f.Check = name; !slices.Contains(t.reported, f.Objects[0]) {
			findings, t.reported = append(findings, f), append(t.reported, f.Objects...)
		}
	}
	return findings
}

func (t *Turns) remove(s *Subject, nodes []*ops.Node) (pods int) {
	going := ops.NodeNames(nodes)
	t.nodes = slices.DeleteFunc(t.nodes, func(n *ops.Node) bool { return slices.Contains(going, n.Name) })
	leaving, _ := s.leaving(nodes)
	t.displaced = append(t.displaced, leaving...)
	return len(leaving)
}

func (t *Turns) add(s *Subject, count int) {
	t.added = append(t.added, s.blueprint(*s.To).Nodes(s.Kube(), s.Cluster, count)...)
}
