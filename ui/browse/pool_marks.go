package browse

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/help"
	rolloutui "akspool/ui/rollout"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// None of these keys writes: an operator who may only read can still plan a rollout, and save it for someone else.
var markKeys = screen.Declare("Pools",
	poolAction{Name: "unmark", Keys: []string{"u"}, Label: "unmark", Help: "Clear the marks, in all clusters.",
		When: (*pools).hasMarks, Run: func(s *pools) { clear(s.ctx.Marks) }},
	poolAction{Name: "mark", Keys: []string{"space"}, Label: "mark", When: (*pools).hasSelection, Run: (*pools).mark,
		Help: "Mark the pool for a rollout, or unmark it. Scale, autoscale, edit, upgrade and rotate then change all marked pools."},
	poolAction{Name: "rollout", Keys: []string{"X"}, Label: "rollout", Help: "Roll one change out to the marked pools, or else to all that the filter shows.",
		When: func(s *pools) bool { return s.hasSelection() || s.hasMarks() }, Run: (*pools).offerRollout},
	poolAction{Name: "mark-all", Keys: []string{"*"}, Help: "Mark every pool that the filter shows, or unmark them if all are marked.",
		When: (*pools).hasSelection, Run: (*pools).markAll},
)

func (s *pools) hasMarks() bool { return len(s.ctx.Marks) > 0 }

func (s *pools) mark() {
	s.ctx.Marks.Set(s.selected().Pool, !s.ctx.Marks.Has(s.selected().Pool))
	s.list.Move(1)
}

func (s *pools) markAll() {
	some := slices.ContainsFunc(s.list.Rows(), func(r *poolRow) bool { return !s.ctx.Marks.Has(r.Pool) })
	for _, r := range s.list.Rows() {
		s.ctx.Marks.Set(r.Pool, some)
	}
}

// withMark puts the mark before a column's cell.
func withMark(ctx *screen.Context, cell func(*poolRow) widget.Line) func(*poolRow) widget.Line {
	return func(r *poolRow) widget.Line {
		switch {
		case len(ctx.Marks) == 0:
			return cell(r)
		case ctx.Marks.Has(r.Pool):
			return widget.Text(theme.Accent, theme.Done+" "+cell(r).String())
		}
		return cell(r).Indent(2)
	}
}

// rolloutActions open the rollout of each change that has one, under the keys that make that change to one pool.
func (s *pools) rolloutActions(of func() []*ops.Pool) []screen.Bound {
	return seq.Map(rollout.Kinds, func(kind ops.ChangeKind) screen.Bound {
		a := operationAction[*pools](plan.OperationOf(kind))
		return screen.Bound{Key: screen.Key{Name: a.Name, Keys: a.Keys, Label: cmp.Or(a.Label, a.Name), Help: rolloutHelp[kind], Group: "Pools"},
			Run: func() { rolloutui.Open(s.ctx, kind, of(), s.list.Filter()) }}
	})
}

var rolloutHelp = map[ops.ChangeKind]string{
	ops.Scale:         "Give the pools one node count.",
	ops.SetAutoscaler: "Set the pools' autoscaler bounds, or switch it off.",
	ops.Update:        "Change the pools' labels, taints or other settings.",
	ops.Upgrade:       "Upgrade the pools' Kubernetes version or node image.",
	ops.Rotate:        "Replace the pools, to change their VM series or size.",
}

func (s *pools) offerRollout() {
	chosen, which := s.ctx.Marks.Pools(), "marked pool"
	if len(chosen) == 0 {
		chosen, which = seq.Map(s.list.Rows(), func(r *poolRow) *ops.Pool { return r.Pool }), "listed pool"
	}
	help.Menu(s.ctx, "Roll out to the "+txt.Plural(len(chosen), which), s.rolloutActions(func() []*ops.Pool { return chosen }))
}

// underMarks adds the keys of marks, and makes the changes act on the marked pools, or refuse. None acts on the selected row
// alone while there are marks.
func (s *pools) underMarks(actions []screen.Bound) []screen.Bound {
	marking := markKeys.Bind(s)
	if !s.hasMarks() {
		if s.cluster == nil {
			return append(marking, actions...)
		}
		return append(actions, unlabel(marking, "mark", "rollout")...) // the footer is full, so the summary names the key
	}
	rollouts := s.rolloutActions(s.ctx.Marks.Pools)
	for i, a := range actions {
		if a.Writes && a.Name != "new" {
			actions[i].Label, actions[i].Refusal = "", fmt.Sprintf("This change takes one pool, and cannot be rolled out. Press %s to clear the marks first.", s.ctx.KeyOf("unmark"))
		}
	}
	others := seq.Filter(actions, func(a screen.Bound) bool {
		return !slices.ContainsFunc(rollouts, func(r screen.Bound) bool { return r.Name == a.Name })
	})
	return slices.Concat(rollouts, unlabel(marking, "rollout"), others)
}
