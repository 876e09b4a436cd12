package progress

import (
	"slices"

	"akspool/ops"
	"akspool/ui/theme"
)

// The states in which a node has work before it.
const (
	held     = "held"
	draining = "draining"
	notReady = "NotReady"
	cordoned = "cordoned"
)

// standing is where a node stands in the run.
type standing struct {
	*ops.Node
	symbol, word string
	style        theme.Style
	budget       *ops.Budget // that holds it
}

var urgencies = map[string]int{held: 4, draining: 3, notReady: 2, cordoned: 1}

// urgency is highest for a node whose budget will not open by itself.
func (s standing) urgency() int {
	if s.budget != nil && s.budget.Shut() {
		return urgencies[held] + 1
	}
	return urgencies[s.word]
}

func standings(run ops.Run, nodes []*ops.Node) []standing {
	closed := &ops.Kube{Budgets: slices.DeleteFunc(slices.Clone(run.Kube.Budgets), func(b *ops.Budget) bool { return b.Allowed > 0 })}
	all := make([]standing, len(nodes))
	for i, n := range nodes {
		s := standing{Node: n}
		if s.symbol, s.word, s.style = condition(run, n); s.word == draining {
			if s.budget = holder(closed, n); s.budget != nil {
				s.symbol, s.word, s.style = theme.Alert, held, theme.Warn
			}
		}
		all[i] = s
	}
	return all
}

// holder is a closed budget that covers a pod of the node, if no pod is leaving it.
func holder(closed *ops.Kube, n *ops.Node) *ops.Budget {
	pods := moving(n)
	if slices.ContainsFunc(pods, func(p *ops.Pod) bool { return p.Terminating }) {
		return nil
	}
	for _, p := range pods {
		if budgets := closed.BudgetsOf(p); len(budgets) > 0 {
			return budgets[0]
		}
	}
	return nil
}

func condition(run ops.Run, n *ops.Node) (symbol, word string, style theme.Style) {
	upgrading := run.Plan.Change.Kind == ops.Upgrade && run.Plan.From != nil
	switch {
	case n.Cordoned && len(moving(n)) == 0:
		return theme.Done, "empty", theme.Muted
	case n.Cordoned && (upgrading || n.Mark != nil && !n.Mark.Began.IsZero()):
		return theme.Working, draining, theme.Busy
	case n.Cordoned:
		return theme.Halted, cordoned, theme.Warn
	case !n.Ready:
		return theme.Working, notReady, theme.Busy
	case upgrading && run.Plan.Upgraded(n):
		return theme.Done, "upgraded", theme.Good
	case upgrading:
		return theme.Idle, "to do", theme.Muted
	}
	return theme.OK, "Ready", theme.Good
}
