package cli

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
)

const healthUsage = "also read each cluster's nodes and Pending pods, and show its health"

// healthCells are the members of a row that --health fills in. The counts are missing if Kubernetes could not be read.
type healthCells struct {
	*ops.Health
	Ready   *int `json:"readyNodes,omitempty"`
	Pending *int `json:"pendingPods,omitempty"`
}

func (h *healthCells) count(t ops.Tally) { h.Ready, h.Pending = &t.Ready, &t.Pending }

// healthColumns follow a table's own. The reason has spaces, so it comes last.
func healthColumns[T any](of func(T) healthCells) []column[T] {
	return []column[T]{
		{"PENDING", func(row T) string { return countWord(of(row).Pending) }},
		{"HEALTH", func(row T) string { return of(row).Level.String() }},
		{"REASON", func(row T) string { return of(row).Reason }},
	}
}

// eachCondition looks at the clusters, warns of those that cannot be read, and calls use for each in order.
func (a *app) eachCondition(ctx context.Context, e *engine.Engine, clusters []*ops.Cluster, use func(*ops.Cluster, ops.Reading[*ops.Signs], []ops.Fault)) {
	all := e.Signs(ctx, clusters)
	for _, c := range clusters {
		signs := all.Of(c.ID)
		if signs.Err != nil {
			a.warn("the Ready nodes and Pending pods of " + c.ID.Short() + " are unknown: " + signs.Err.Error())
		}
		use(c, signs, c.Faults(signs, time.Now()))
	}
}
