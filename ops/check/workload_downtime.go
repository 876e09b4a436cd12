package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// downtime warns of the workloads that have no Ready pod while they move. Those that go down in the same way share a finding.
func downtime(s *Subject) []ops.Finding {
	serving := seq.Filter(s.podsToEvict(), func(p *ops.Pod) bool {
		return p.Ready && p.Replaced() && (!s.drains() || !s.isLastReadyPod(p)) // lastReadyPods reports that
	})
	down := seq.Filter(byWorkload(serving), func(pods []*ops.Pod) bool { return s.stoppedAtOnce(pods) >= s.podCounts()[pods[0].Workload()].ready })
	return seq.Map(seq.Group(down, s.whyDown), func(alike [][]*ops.Pod) ops.Finding {
		f := about(slices.Concat(alike...), warning("Add a replica and a disruption budget, or choose a time when the outage does no harm.", ""))
		f.Message = s.ifPicked() + s.whyDown(alike[0]) + ": " + strings.Join(seq.Distinct(f.Objects), ", ")
		return f
	})
}

func (s *Subject) whyDown(serving []*ops.Pod) string {
	switch h := s.podCounts()[serving[0].Workload()]; {
	case h.ready > 1:
		return "a workload is down if Azure evicts all its Ready pods at once, which no budget prevents"
	case h.replicas > 1:
		return "a workload with only one Ready pod is down until that has moved"
	case s.movesAgain(serving[0]):
		return "a workload with one replica is down twice, once for each move"
	}
	return "a workload with one replica is down until its new pod is Ready"
}

// joiningTime is how long a new node may be not Ready without being a problem.
const joiningTime = 5 * time.Minute

// unreadyNodes leaves a node with pods to deadNodes, if akspool drains it.
func unreadyNodes(s *Subject) []ops.Finding {
	names := ops.NodeNames(seq.Filter(s.Kube().NodesOf(s.From.Name), func(n *ops.Node) bool {
		joining := s.Facts.Now.Sub(n.Created) < joiningTime && !n.UnreadySince.IsZero()
		reported := s.drains() && slices.ContainsFunc(n.Pods, (*ops.Pod).Moves) && slices.Contains(s.outgoing(), n)
		return !n.Ready && !n.Deallocated && !joining && !reported && !slices.Contains(s.Change.Nodes, n.Name)
	}))
	if len(names) == 0 {
		return nil
	}
	f := warning("Find the cause first, with `akspool why`: it may affect new nodes too.",
		"%s has %s that Kubernetes reports as NotReady: %s", s.From.Name, txt.Plural(len(names), "node"), strings.Join(names, ", "))
	f.Objects = names
	return []ops.Finding{f}
}

// faultyNodes warns of each node that may have been cordoned for a reason that still holds.
func faultyNodes(s *Subject) (findings []ops.Finding) {
	for _, n := range s.Nodes {
		var faults []string
		if n.Deallocated {
			faults = append(faults, "is deallocated")
		} else if !n.Ready {
			faults = append(faults, "is NotReady")
		}
		for _, c := range n.OtherFaults() {
			fault := "has the condition " + c.Type + "=" + c.Status
			if c.Message != "" {
				fault += fmt.Sprintf(" (%.120q)", c.Message)
			}
			faults = append(faults, fault)
		}
		if n.Cordoned && len(faults) > 0 {
			f := warning("Leave it cordoned until that is over, or replace it with `akspool remove-node --replace`.",
				"node %s %s, so pods that are scheduled on it may fail or be interrupted", n.Name, txt.Clean(strings.Join(faults, " and ")))
			f.Objects = []string{n.Name}
			findings = append(findings, f)
		}
	}
	return findings
}
