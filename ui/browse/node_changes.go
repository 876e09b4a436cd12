package browse

import (
	"slices"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/seq"
	"akspool/ui/change"
	"akspool/ui/screen"
)

// chosenNodes are what a key that changes nodes acts on, in the list of nodes or on a node's page.
type chosenNodes struct {
	ctx     *screen.Context
	cluster *ops.Cluster
	pool    string // empty for the nodes outside the pools
	kube    *ops.Kube
	rows    []nodeRow
	taken   func() // is called once they have been handed to a change
}

type nodeScreen interface {
	hasSelection() bool
	chosen() chosenNodes
}

func nodeChanges[S nodeScreen]() []screen.Action[S] {
	bind := func(action screen.Action[S], op *plan.Operation, open func(*screen.Context, ops.Change)) screen.Action[S] {
		action.When, action.Refusal = S.hasSelection, func(s S) string { return s.chosen().refusal(op) }
		action.Run = func(s S) {
			c := s.chosen()
			c.taken()
			open(c.ctx, ops.Change{Kind: op.Kind, Cluster: c.cluster.ID, Pool: c.pool, Nodes: seq.Map(c.rows, func(r nodeRow) string { return r.Name })})
		}
		return action
	}
	var actions []screen.Action[S]
	for _, op := range plan.Operations {
		if op.Kind == ops.RemoveNodes {
			replace := screen.Action[S]{Name: "replace", Keys: []string{"R"}, Label: "replace", Writes: true,
				Help: "Replace the node: drain it, delete its machine, and leave the pool at its count."}
			actions = append(actions, bind(replace, op, func(ctx *screen.Context, c ops.Change) {
				c.Replace = true
				ctx.Review(c)
			}))
		}
		if op.Target == plan.Nodes {
			actions = append(actions, bind(operationAction[S](op), op, change.Open))
		}
	}
	return actions
}

func (c chosenNodes) refusal(op *plan.Operation) string {
	if reason := c.outsideRefusal(op); reason != "" {
		return reason
	}
	if reason := refusal(op, c.cluster, c.pool); reason != "" || op.Effects.RemovesNodes {
		return reason
	}
	if at := slices.IndexFunc(c.rows, func(r nodeRow) bool { return !r.joined }); at >= 0 {
		return notInKubernetes(c.rows[at], c.kube)
	}
	if first := c.rows[0]; len(c.rows) == 1 && op.Kind == ops.Cordon && first.Cordoned {
		return "node " + first.Name + " is cordoned already"
	} else if len(c.rows) == 1 && op.Kind == ops.Uncordon && !first.Cordoned {
		return "node " + first.Name + " is not cordoned"
	}
	return ""
}

func notInKubernetes(r nodeRow, kube *ops.Kube) string {
	switch {
	case r.joined:
		return ""
	case kube == nil:
		return "Kubernetes has not been read"
	}
	return "machine " + r.Name + " has not joined the cluster, so it can only be removed or replaced"
}
