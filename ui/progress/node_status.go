package progress

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ui/theme"
)

// The states in which a node has work before it.
const (
	held     = "held" // by a budget that will not open by itself
	draining = "draining"
	queued   = "queued" // for a budget that opens as pods recover, which is the usual state under --batch auto
	notReady = "NotReady"
	noGPU    = "no GPU"
	cordoned = "cordoned"
)

// nodeStatus is a node's state in the run, as the screen shows it.
type nodeStatus struct {
	*ops.Node
	symbol, word string
	style        theme.Style
	budget       *ops.Budget // that it is held by, or queued for
}

var displayOrder = map[string]int{held: 5, draining: 4, queued: 3, notReady: 2, noGPU: 2, cordoned: 1}

func nodeStatuses(run ops.Run, nodes []*ops.Node) []nodeStatus {
	closed := &ops.Kube{Budgets: seq.Filter(run.Kube.Budgets, func(b *ops.Budget) bool { return b.Allowed <= 0 })}
	withoutGPU := map[*ops.Node]bool{}
	for _, m := range fit.MissingGPUs(run.Kube, nodes, run.From) {
		withoutGPU[m.Node] = true
	}
	var surge []*ops.Node
	if run.Plan.Upgrades() && run.State == ops.RunActive {
		surge = run.Plan.To.SurgeNodes(nodes)
	}
	return seq.Map(nodes, func(n *ops.Node) nodeStatus {
		s := nodeStatus{Node: n}
		if s.symbol, s.word, s.style = condition(run, n); s.word == draining {
			s.budget = blockingBudget(closed, n)
		}
		if withoutGPU[n] && !n.Cordoned {
			s.symbol, s.word, s.style = theme.Working, noGPU, theme.Busy
		} else if n.Ready && !n.Cordoned && slices.Contains(surge, n) {
			s.symbol, s.word, s.style = theme.OK, "surge", theme.Muted
		} else if s.budget != nil && s.budget.Shut() {
			s.symbol, s.word, s.style = theme.Alert, held, theme.Warn
		} else if s.budget != nil {
			s.symbol, s.word, s.style = theme.Idle, queued, theme.Muted
		}
		return s
	})
}

// blockingBudget is a closed budget that covers a pod of the node, if no pod is leaving it. One that is shut comes first.
func blockingBudget(closed *ops.Kube, n *ops.Node) *ops.Budget {
	pods := moving(n)
	if slices.ContainsFunc(pods, func(p *ops.Pod) bool { return p.Terminating }) {
		return nil
	}
	var first *ops.Budget
	for _, p := range pods {
		for _, b := range closed.BudgetsOf(p) {
			if b.Shut() {
				return b
			}
			first = cmp.Or(first, b)
		}
	}
	return first
}

func condition(run ops.Run, n *ops.Node) (symbol, word string, style theme.Style) {
	upgrading := run.Plan.Upgrades()
	switch {
	case n.Deallocated:
		return theme.Idle, "deallocated", theme.Muted
	case n.Cordoned && len(moving(n)) == 0:
		return theme.Done, "empty", theme.Muted
	case n.Cordoned && (upgrading || n.DrainAnnotation != nil && !n.DrainAnnotation.Began.IsZero()):
		return theme.Working, draining, theme.Busy
	case n.Cordoned:
		return theme.Halted, cordoned, theme.Warn
	case !n.Ready:
		return theme.Working, notReady, theme.Busy
	case upgrading && run.Upgraded(n):
		return theme.Done, "upgraded", theme.Good
	case upgrading:
		return theme.Idle, "to do", theme.Muted
	}
	return theme.OK, "Ready", theme.Good
}
